// Package ui is the window.
package ui

import (
	"context"
	"errors"
)

// Run opens the window.
func Run(context.Context, []string) error { return errors.New("this build has no window") }
