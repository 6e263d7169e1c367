// Package winetest lets the tests that import it remove their temporary folders under Wine.
// It acts only with the build tag wine, and then needs -ldflags=-checklinkname=0.
package winetest
