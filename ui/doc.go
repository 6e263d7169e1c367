// Package ui is the window. On macOS and Windows it needs cgo; without that,
// its functions only say where a program with the window is to be had.
package ui
