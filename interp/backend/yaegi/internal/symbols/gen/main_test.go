package main

import (
	"bytes"
	"os"
	"testing"
)

func TestTablesAreCurrent(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../tables_gen.go"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("tables_gen.go is stale (%v): run go generate ./interp/...", err)
	}
}
