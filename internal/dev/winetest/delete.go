//go:build windows && wine

package winetest

import _ "unsafe" // for linkname

// Wine 8 lacks the call with which os.RemoveAll deletes, and answers with an error that Go does
// not expect. This is Go's own switch to the older call, which it uses on older file systems.
//
//go:linkname usesOlderDelete internal/syscall/windows.TestDeleteatFallback
var usesOlderDelete bool

func init() { usesOlderDelete = true }
