package plugin_test

import (
	"context"
	"testing"

	"github.com/ferro/ferro/interp/backend/plugin"
	"github.com/ferro/ferro/interp/front/abi"
)

func warmCompiler(t *testing.T) *plugin.Compiler {
	t.Helper()
	c := plugin.New(plugin.Options{CacheDir: t.TempDir(), CacheSize: 1 << 30})
	if _, missing := c.Available(); missing != nil {
		t.Skip(missing)
	}
	if c.IsWarm() {
		t.Fatal("an empty cache is warm")
	}
	c.Warm(t.Context(), nil)
	if !c.IsWarm() {
		t.Fatal("warming left the cache cold")
	}
	return c
}

func TestOnlyABuildThatWasCutShortIsUnfinished(t *testing.T) {
	c := warmCompiler(t)
	ended, end := context.WithCancel(t.Context())
	end()
	unit := "package main\nimport _ `unsafe`\nfunc " + abi.EntryName + "() {}\n"
	for source, isValid := range map[string]bool{unit: true, unit + "var n int = ``\n": false} {
		if c.IsUnfinished(source) {
			t.Errorf("%q is unfinished before it is begun", source)
		}
		if _, err := c.Build(ended, source); err == nil || !c.IsUnfinished(source) {
			t.Errorf("%q is not unfinished after a build that ended with %v", source, err)
		}
		if _, err := c.Build(t.Context(), source); (err == nil) != isValid || c.IsUnfinished(source) {
			t.Errorf("%q: the whole build gave %v, and unfinished is %t", source, err, c.IsUnfinished(source))
		}
	}
}
