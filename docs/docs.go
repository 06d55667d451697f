// Package docs embeds the pages of the manual that the shell shows.
package docs

import _ "embed"

// Reference is the API reference, from which :doc takes its examples.
//
//go:embed reference.md
var Reference string
