package remote

import (
	"encoding/json"

	"github.com/ferro/ferro/interp/front/imports"
)

// question is what an executor asks of its driver. One field is set.
type question struct {
	Describe string `json:",omitempty"` // a unit's key; the answer is a description in JSON
	Plugin   string `json:",omitempty"` // a unit's key; the answer is its file
	Compile  *int   `json:",omitempty"` // a function's number; the answer is a unit's key, or empty
}

func (q question) bytes() []byte {
	encoded, _ := json.Marshal(q) // its fields are plain
	return encoded
}

// description is what an executor needs to load a unit, apart from its plugin.
type description struct {
	Text   string
	HostID string // The driver's plugin.HostID. It is empty if the unit is interpreted.

	Libraries []string // The keys of the libraries that must be loaded first.
	IsLibrary bool
	Exports   []imports.Export // Those of a library.
}
