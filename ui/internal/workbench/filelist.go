package workbench

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A listedFile is a file, with its description if it is a cfg.
type listedFile struct {
	engine.File
	description string
}

// listFolder lists a folder. It reads no cfgs of another host, where each would take a round trip.
func listFolder(ctx context.Context, folder string) ([]listedFile, error) {
	files, err := engine.List(ctx, folder)
	listed := make([]listedFile, len(files))
	for i, f := range files {
		listed[i].File = f
		if f.IsFolder || !view.IsCfg(f.Name) || remote.Host(folder) != "" || ctx.Err() != nil {
			continue
		}
		if file, err := cfg.Load(filepath.Join(folder, f.Name)); err == nil { // A fault is told when the cfg is opened.
			listed[i].description = strings.Join(strings.Fields(file.Description), " ")
		}
	}
	return listed, err
}

func (p *filePicker) list() {
	folder, start := remote.SplitName(p.typed())
	var items []*kit.Item
	if start == "" && remote.Join(folder, "") == p.folder {
		items = append(p.offer(p.open, "open"), p.offer(p.recent, "recent")...)
	}
	files, remark := p.filesOrRemark(folder, start)
	items = append(items, files...)
	p.search.List.Empty = remark
	marked := -1
	if start != "" && !p.saves {
		isTyped := func(item *kit.Item) bool { return strings.TrimSuffix(item.Text, separator) == start }
		marked = max(0, slices.IndexFunc(items, isTyped))
	}
	p.search.SetItems(items, marked)
}

// showListing adds a folder's files once they are known. The user may have marked a recent file meanwhile, and that stays marked.
func (p *filePicker) showListing() {
	marked := p.search.List.Marked
	p.list()
	if 0 <= marked && marked < p.search.List.Length {
		p.search.List.Marked = marked
		p.search.List.Refresh()
	}
}

func (p *filePicker) offer(paths []string, why string) (items []*kit.Item) {
	for _, path := range paths {
		folder, name := remote.SplitName(path)
		// Even if it is a folder, it has been a trace.
		items = append(items, &kit.Item{Text: name, Detail: remote.Join(folder, ""), Aside: why, Do: func() { p.take(path, false) }})
	}
	return items
}

// filesOrRemark returns the files of a folder once they are known, and what to say if there are none.
func (p *filePicker) filesOrRemark(folder, start string) (_ []*kit.Item, remark string) {
	if host := needsLogin(folder); host != "" {
		return nil, "Enter connects to " + host + "."
	}
	p.listing.Ask(folder)
	switch {
	case p.listing.Busy():
		return nil, ""
	case p.listing.Err != nil:
		return nil, p.listing.Err.Error()
	}
	return p.files(folder, start), "No such files here."
}

// files lists the wanted files of a folder whose names hold start, which the user has typed.
func (p *filePicker) files(folder, start string) (items []*kit.Item) {
	var kept string // the name that stays in the field when the user enters a folder
	if p.saves {
		kept = start
	}
	for _, f := range append([]listedFile{{File: engine.File{Name: "..", IsFolder: true}}}, p.listing.Answer...) {
		matches := p.saves || strings.Contains(strings.ToLower(f.Name), strings.ToLower(start))
		switch path := remote.Join(folder, f.Name); {
		case !matches, model.IsSession(path) && remote.Host(path) != "":
		case f.IsFolder:
			items = append(items, &kit.Item{Text: f.Name + separator, Do: func() { p.enter(path, kept) }})
		case p.wanted(f.Name) || f.Name == start:
			item := &kit.Item{Text: f.Name, Detail: f.description, Aside: humanize.Bytes(uint64(f.Size)), Do: func() { p.choose(path) }}
			if p.saves {
				item.Do = func() { p.enter(folder, f.Name) }
			}
			items = append(items, item)
		}
	}
	if start == "" && p.listsCapture() {
		whole := &kit.Item{Text: "All ranks in this folder", Detail: "as one trace", Do: func() { p.take(folder, false) }}
		items = slices.Insert(items, 1, whole)
	}
	return items
}

// listsCapture reports whether the listed folder may open as one trace, with a file for each rank.
func (p *filePicker) listsCapture() bool {
	var ranks int
	for _, f := range p.listing.Answer {
		switch {
		case f.IsFolder:
		case engine.IsTrace(f.Name):
			return false
		case engine.IsCaptureName(f.Name) && p.wanted(f.Name):
			ranks++
		}
	}
	return ranks > 1 && !p.saves
}
