package assets

import _ "embed" // for Icon

// Icon is the program's icon, as SVG.
//
//go:embed icon.svg
var Icon string
