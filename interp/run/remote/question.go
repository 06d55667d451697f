package remote

import "encoding/json"

// question is what an executor asks of its driver. One field is set.
type question struct {
	Describe string `json:",omitempty"` // a unit's key; the answer is a description, a newline and the unit's text
	Plugin   string `json:",omitempty"` // a unit's key; the answer is its file
	Compile  *int   `json:",omitempty"` // a function's number; the answer is a unit's key, or empty
}

func (q question) bytes() []byte {
	encoded, _ := json.Marshal(q) // its fields are plain
	return encoded
}

// interpreted describes a unit that is no plugin. One that is has the plugin.HostID of its driver as its description.
const interpreted = "interpreted"
