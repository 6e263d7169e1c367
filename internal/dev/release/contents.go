package main

import (
	"bytes"
	_ "embed" // for the files
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/prvlens/prvlens/assets"
	"github.com/prvlens/prvlens/internal/app/cli"
)

// appID is the window's class, by which a desktop finds its entry and icon.
const appID = "org.prvlens.prvlens"

var (
	//go:embed files/org.prvlens.prvlens.desktop
	desktopEntry []byte
	//go:embed files/modulefile
	modulefile []byte
)

// unixContents returns the files of an archive that is laid out like /usr/local, by their paths.
func unixContents(source string, p program) (map[string][]byte, error) {
	root := cli.Commands()
	var bash, zsh, fish bytes.Buffer
	err := errors.Join(root.GenBashCompletionV2(&bash, true), root.GenZshCompletion(&zsh), root.GenFishCompletion(&fish, true))
	files := map[string][]byte{
		"bin/prvlens": p.binary,
		"share/bash-completion/completions/prvlens":    bash.Bytes(),
		"share/zsh/site-functions/_prvlens":            zsh.Bytes(),
		"share/fish/vendor_completions.d/prvlens.fish": fish.Bytes(),
	}
	if p.system == "linux" {
		files["share/applications/"+appID+".desktop"] = desktopEntry
		files["share/icons/hicolor/scalable/apps/"+appID+".svg"] = []byte(assets.Icon)
		files["share/modulefiles/prvlens/"+p.version] = modulefile
	}
	return files, errors.Join(err, addManPages(files, root, p), addDocs(files, "share/doc/prvlens/", source, p.target))
}

// optionSections matches a man page's lists of flags, and the heading after them.
var optionSections = regexp.MustCompile(`(?s)\.SH OPTIONS.*(\.SH SEE ALSO)`)

// addManPages adds a page for cmd and for each command under it.
func addManPages(files map[string][]byte, cmd *cobra.Command, p program) error {
	cmd.Long = markdown(cmd.Long)
	cmd.DisableAutoGenTag = true
	var page bytes.Buffer
	err := doc.GenMan(cmd, &doc.GenManHeader{Date: &p.date, Source: "prvlens " + p.version, Manual: "prvlens"}, &page)
	name := strings.ReplaceAll(cmd.CommandPath(), " ", "-")
	text := page.Bytes()
	if cmd.DisableFlagParsing { // Its description has its options, and those of prvlens do not apply.
		text = optionSections.ReplaceAll(text, []byte("$1"))
	}
	files["share/man/man1/"+name+".1"] = text
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			err = errors.Join(err, addManPages(files, child, p))
		}
	}
	return err
}

// markdown keeps the look of plain help, which the generator reads as Markdown.
func markdown(help string) (text string) {
	escaper := strings.NewReplacer("*", `\*`, "_", `\_`, "<", `\<`)
	for line := range strings.Lines(help) {
		if strings.HasPrefix(line, "  ") {
			text += "  " + line // Four spaces make a block of code.
		} else {
			text += escaper.Replace(line)
		}
	}
	return text
}

// addDocs adds the manual, its examples and the licences, under a folder that ends in a slash.
func addDocs(files map[string][]byte, folder, source string, t target) error {
	thirdParty, err := licences(source, t)
	if err != nil {
		return err
	}
	files[folder+"THIRD-PARTY"] = thirdParty
	for _, name := range []string{"README.md", "LICENSE", "docs", "examples"} {
		err := fs.WalkDir(os.DirFS(source), name, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			files[folder+path], err = os.ReadFile(filepath.Join(source, path))
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
