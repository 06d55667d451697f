package e2e

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// Neovim is set up with the lines that the manual gives, and a Lua script then does what a user would.
func TestNeovimGetsDiagnosticsCompletionHoverAndDefinitions(t *testing.T) {
	nvim, err := exec.LookPath("nvim")
	if err != nil {
		t.Skip("this test needs Neovim: install it (Debian's package is neovim)")
	}
	dir := t.TempDir()
	setUp := regexp.MustCompile("(?s)```lua\n(.*?)```").FindStringSubmatch(read(t, "docs/editors.md"))[1]
	write(t, filepath.Join(dir, "init.lua"), setUp)
	write(t, filepath.Join(dir, "use.lua"), read(t, "testdata/neovim.lua"))
	write(t, filepath.Join(dir, "job.ferro"),
		"type Trip struct{ Zone string }\nzones := sc.CSVFile[Trip](\"é😀.csv\").Map(t => t.Zone)\nzones.Cuont()\n")
	editor := command(t, dir)
	editor.Path, editor.Args = nvim, []string{
		nvim, "--headless", "-n", "-u", "init.lua", "job.ferro", "-c", "luafile use.lua",
	}
	run(editor).expect(t, "syntax go\ndiagnostic 3:7\nhover var t Trip\ndefinition 1:19\ncompletion Zone\n")
}
