package plugin

import (
	"context"
	"fmt"
	"go/version"
	"os/exec"
	"strings"
)

// Since Go 1.21, a go command whose GOTOOLCHAIN names another release downloads that one into the module cache,
// verifies it and runs it. That is how ferro gets its own release back after the user has upgraded Go.

const firstToFetch = "go1.21"

// planFetch decides whether the go command of another release may fetch ferro's, or has done so already.
func (c *Compiler) planFetch(t toolchain) toolchain {
	if version.Compare(t.fetcherRelease, firstToFetch) < 0 {
		return t.mismatch("it is too old to fetch that release", "install "+release())
	}
	out, err := exec.Command(t.fetcher, "env", "GOTOOLCHAIN").Output()
	switch setting := strings.TrimSpace(string(out)); {
	case err != nil:
		return t.mismatch(fmt.Sprintf("it does not run (%v)", err), "install "+release())
	case setting == "local" || setting == "":
		return t.mismatch("GOTOOLCHAIN=local forbids fetching that release", "set GOTOOLCHAIN=auto")
	case strings.HasSuffix(setting, "path"):
		t.fetchSetting = release() + "+path" // It looks on PATH, and downloads nothing.
	default:
		t.fetchSetting = release()
	}
	if root := string(c.cache.read(fileName("", toolchainSuffix))); root != "" && releaseAt(root) == release() {
		t.root = root
	}
	return t
}

func (t toolchain) mismatch(obstacle, remedy string) toolchain {
	return toolchain{missing: fmt.Errorf("%s, but %s; %s, build ferro again, or set ferro.go.path",
		t.describeMismatch(), obstacle, remedy)}
}

func (t toolchain) describeMismatch() string {
	return fmt.Sprintf("%s is %s, and ferro needs %s, which built it", t.fetcher, t.fetcherRelease, release())
}

// readyToolchain returns a toolchain that can build now, and fetches it first if need be.
func (c *Compiler) readyToolchain(ctx context.Context) (toolchain, error) {
	select {
	case c.fetching <- struct{}{}:
		defer func() { <-c.fetching }()
	case <-ctx.Done():
		return toolchain{}, context.Cause(ctx)
	}
	tools := c.toolchain()
	if tools.root != "" && releaseAt(tools.root) != release() {
		tools = c.setToolchain(c.search()) // Go has been upgraded or removed under the running shell.
	}
	if tools.missing != nil || tools.root != "" {
		return tools, tools.missing
	}
	tools = c.fetch(ctx, tools)
	if ctx.Err() != nil {
		return toolchain{}, context.Cause(ctx)
	}
	return c.setToolchain(tools), tools.missing
}

func (c *Compiler) fetch(ctx context.Context, t toolchain) toolchain {
	if c.options.Announce != nil {
		c.options.Announce(t.describeMismatch() + "; fetching that release through the go command, once")
	}
	// The go command changes release only in module mode. In the root folder, no go.mod asks for another.
	env := []string{"GOROOT=", "GOTOOLCHAIN=" + t.fetchSetting, "GO111MODULE=on", "GOWORK=off", neutralFlags}
	out, err := run(ctx, atOnce, "/", env, t.fetcher, "env", "GOROOT")
	t.root = strings.TrimSpace(out)
	if err == nil && releaseAt(t.root) != release() {
		err = fmt.Errorf("it answered %s", t.root)
	}
	if err != nil {
		return t.mismatch(fmt.Sprintf("fetching that release failed (%v)", err), "install "+release())
	}
	_ = c.cache.write(fileName("", toolchainSuffix), []byte(t.root)) // At worst the next process asks again.
	return t
}
