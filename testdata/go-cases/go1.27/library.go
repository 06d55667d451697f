package main

import (
	"bytes"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"fmt"
	"strings"
	"uuid"
)

type Row struct {
	ID   uuid.UUID `json:"id"`
	Tags []string  `json:"tags"`
	Raw  json.RawMessage
}

func main() {
	fmt.Println(strings.CutLast("a/b/c", "/"))
	before, _, _ := bytes.CutLast([]byte("x.y.z"), []byte("."))
	fmt.Println(string(before))

	row := Row{ID: uuid.MustParse("f81d4fae-7dec-11d0-a765-00a0c91e6bf6"), Raw: json.RawMessage("1")}
	old, _ := json.Marshal(row)
	text, _ := jsonv2.Marshal(row)
	var back Row
	fmt.Println(string(old), string(text), jsonv2.Unmarshal(text, &back), back.ID == row.ID)
}
