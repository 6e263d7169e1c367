// Package assets holds the files that are built into the program.
package assets

import "embed"

// Files has the built-in views as views/CATEGORY/NAME.cfg, and the trace of a
// 16-rank MPI stencil as demo/stencil.prv.zst.
//
//go:embed views demo
var Files embed.FS
