package importer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"

	"github.com/prvlens/prvlens/internal/base/store/cache"
)

// Existing returns the paths that exist in fsys.
func Existing(fsys fs.FS, paths ...string) []string {
	var existing []string
	for _, path := range paths {
		if _, err := fs.Stat(fsys, path); err == nil {
			existing = append(existing, path)
		}
	}
	return existing
}

// Survey returns the source that some files make together, without a TextSize.
// It passes over a file that cannot be opened, whose reader will report that.
func Survey(ctx context.Context, fsys fs.FS, paths []string) (Source, error) {
	var source Source
	identities := sha256.New()
	for _, path := range paths {
		if err := ctx.Err(); err != nil {
			return Source{}, err
		}
		stat, err := fs.Stat(fsys, path)
		if err != nil || !stat.Mode().IsRegular() {
			continue
		}
		source.Size += stat.Size()
		if identity, ok := identify(fsys, path); ok {
			source.OnDisk = true
			fmt.Fprintln(identities, identity)
		}
	}
	source.Identity = fmt.Sprintf("%x", identities.Sum(nil))
	return source, nil
}

// identify returns the identity of a file, if it is on a disk. It opens the
// file, which makes an NFS client ask the server and not its own cache.
func identify(fsys fs.FS, path string) (identity string, ok bool) {
	file, err := fsys.Open(path)
	if err != nil {
		return "", false
	}
	defer file.Close()
	onDisk, ok := file.(*os.File)
	if !ok {
		return "", false
	}
	identity, err = cache.Identity(onDisk)
	return identity, err == nil
}
