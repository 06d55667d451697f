package shell

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

//go:generate go test -run TestManualListsTheCommands -update

var update = flag.Bool("update", false, "rewrite docs/commands.md")

func manual() string {
	var page strings.Builder
	page.WriteString("<!-- Generated from shell/commands.go by go generate. DO NOT EDIT. -->\n# The shell's commands\n\n" +
		"Any prefix that only one command has will do, " +
		"such as `:q`. [The shell](shell.md) says more about several of them.\n")
	for _, group := range commandGroups() {
		fmt.Fprintf(&page, "\n## %s\n\n| command | use it to |\n|---|---|\n", group.title)
		for _, c := range group.commands {
			fmt.Fprintf(&page, "| `%s` | %s |\n", strings.ReplaceAll(c.synopsis(), "|", `\|`), c.summary)
		}
	}
	return page.String()
}

func TestManualListsTheCommands(t *testing.T) {
	const path = "../docs/commands.md"
	if *update {
		if err := os.WriteFile(path, []byte(manual()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != manual() {
		t.Errorf("%s is stale (%v); run go generate ./shell", path, err)
	}
}

func TestEveryCommandHasATranscript(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/shell/*.txtar")
	used := map[string]bool{}
	for _, path := range paths {
		transcript, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`(?m)^:([a-z]+)`).FindAllStringSubmatch(string(transcript), -1) {
			c, _ := findCommand(match[1])
			used[c.name] = true
		}
	}
	for _, c := range allCommands() {
		if !used[c.name] {
			t.Errorf("no script in testdata/shell runs :%s", c.name)
		}
	}
}
