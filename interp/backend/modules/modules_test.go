package modules

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestParseRequirement(t *testing.T) {
	for text, want := range map[string]Requirement{
		"example.com/a":        {"example.com/a", "latest"},
		"example.com/a@v1.2.3": {"example.com/a", "v1.2.3"},
		" example.com/a  main": {"example.com/a", "main"},
		"":                     {},
		"example.com/a v1 v2":  {},
		"-toolexec=x":          {},
		"../a":                 {},
	} {
		if got, err := ParseRequirement(text); got != want || (err != nil) != (want == Requirement{}) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestLikelyModule(t *testing.T) {
	for path, want := range map[string]string{
		"github.com/jackc/pgx/v5/stdlib": "github.com/jackc/pgx/v5",
		"gonum.org/v1/gonum/mat":         "gonum.org/v1/gonum",
		"gopkg.in/yaml.v3":               "gopkg.in/yaml.v3",
		"k8s.io/api/core/v1":             "k8s.io/api",
		"weblog":                         "weblog",
	} {
		if got := likelyModule(path); got != want {
			t.Errorf("%s gives %s", path, got)
		}
	}
}

func TestOnlyAnEditAndItsDependentsGetNewLinkPaths(t *testing.T) {
	paths := &linkPaths{digests: map[string]string{}}
	name := func(edited string) (isRenamed []bool) {
		packages := []Package{
			{Path: "example.com/base", Content: "base"},
			{Path: "example.com/edited", Content: edited, Imports: []string{"example.com/base"}},
			{Path: "example.com/top", Content: "top", Imports: []string{"example.com/edited"}},
		}
		paths.name(packages)
		paths.reserve(packages)
		for _, pkg := range packages {
			isRenamed = append(isRenamed, pkg.LinkPath != pkg.Path)
		}
		return isRenamed
	}
	for _, step := range []struct {
		content string
		want    []bool
	}{{"one", []bool{false, false, false}}, {"two", []bool{false, true, true}}, {"one", []bool{false, false, false}}} {
		if got := name(step.content); !slices.Equal(got, step.want) {
			t.Errorf("with %s, renamed: %v", step.content, got)
		}
	}
}

func TestStampsNoticeSourcesAndNotOutput(t *testing.T) {
	for file, isNoticed := range map[string]bool{"a.go": true, "new.go": true, "new.s": true, "out.csv": false} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "a.go"), "package a")
		s := stamps{}
		s.addPackage(dir, nil)
		write(t, filepath.Join(dir, file), "package a // edited")
		if s.areCurrent() == isNoticed {
			t.Errorf("writing %s is noticed: %v", file, !isNoticed)
		}
	}
}

func TestStampsNoticeANewEmbeddedFile(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "pages/a.html"), "a")
	if err := os.Chtimes(filepath.Join(dir, "pages"), time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	s := stamps{}
	s.addPackage(dir, []string{"pages/a.html"})
	if write(t, filepath.Join(dir, "pages/b.html"), "b"); s.areCurrent() {
		t.Error("it was not noticed")
	}
}

func TestSuggest(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "go.mod"),
		"module example.com/own\nrequire example.com/used v1.0.0\nrequire example.com/deep v1.0.0 // indirect\n")
	write(t, filepath.Join(dir, "logs/web/a.go"), "package web")
	for typed, want := range map[string][]string{
		"ex":                     {"example.com/used", "example.com/own"},
		"example.com/own/":       {"example.com/used", "example.com/own/logs"},
		"example.com/own/logs/w": {"example.com/used", "example.com/own/logs/web"},
	} {
		if got := NewResolver(nil, nil).Suggest(dir, typed); !slices.Equal(got, want) {
			t.Errorf("%s gives %v", typed, got)
		}
	}
}
