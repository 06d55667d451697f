//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const teamProject = "testdata/packages/team"

// moduleProxy fills the module cache with what the team's project requires, and returns that cache as a GOPROXY.
var moduleProxy = sync.OnceValue(func() string {
	download := exec.Command("go", "mod", "download")
	download.Dir = teamProject
	if out, err := download.CombinedOutput(); err != nil {
		panic(string(out))
	}
	cache, err := exec.Command("go", "env", "GOMODCACHE").Output()
	orPanic(err)
	return "file://" + strings.TrimSpace(string(cache)) + "/cache/download"
})

// offline is a rack whose go commands have only the module cache.
func offline(t *testing.T) *rack {
	r := newRack(t)
	r.env = append(r.env, "GOPROXY="+moduleProxy(), "GOSUMDB=off")
	return r
}

// Each script of the team's project runs from another folder, in the driver and on a worker that has no Go.
func TestJobsUseImportedPackages(t *testing.T) {
	for _, path := range glob(t, teamProject+"/*.ferro") {
		name := strings.TrimSuffix(filepath.Base(path), ".ferro")
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name != "local" {
				t.Skip("the first build of these modules is slow")
			}
			r := offline(t)
			script, _ := filepath.Abs(path)
			want := read(t, strings.TrimSuffix(path, ".ferro")+".want")
			r.ferro("run", "--master", "local[2]", script).prints(want)
			if testing.Short() {
				return
			}
			r.master()
			withoutGo := []string{"env", "PATH=/nowhere", "GOROOT=/nowhere", "GOMODCACHE=/nowhere", binary}
			r.start(r.dir, slices.Concat(withoutGo, r.workerArgs()[1:])...).await("registered with")
			for _, tier := range []string{"auto", "native"} {
				r.ferro("run", "--master", r.url, "-c", "ferro.tier="+tier, script).prints(want)
			}
		})
	}
}

// files writes each content at its path in the rack's folder.
func (r *rack) files(contents map[string]string) {
	for path, content := range contents {
		r.check(os.MkdirAll(filepath.Dir(filepath.Join(r.dir, path)), 0o700))
		write(r.t, filepath.Join(r.dir, path), content)
	}
}

func (r *rack) holds(contents map[string]string) {
	r.t.Helper()
	for path, content := range contents {
		if got := read(r.t, filepath.Join(r.dir, path)); got != content {
			r.t.Errorf("%s is now:\n%s", path, got)
		}
	}
}

const (
	requireUUID = "//ferro:require github.com/google/uuid v1.6.0\n"
	printUUID   = "import \"github.com/google/uuid\"\nfmt.Println(uuid.Max.String()[:4])\n"
	ownModule   = "module example.com/own\n\ngo 1.24\n"
)

func TestModulesAreRequiredWithoutGoMod(t *testing.T) {
	r := offline(t)
	r.files(map[string]string{"job.ferro": requireUUID + printUUID})
	r.ferro("run", "job.ferro").prints("ffff\n")
	r.ferro("--packages", "github.com/google/uuid@v1.6.0", "-e", printUUID).prints("ffff\n")
	r.ferro("-e", requireUUID+`import "github.com/tidwall/gjson"`).fails(":require github.com/tidwall/gjson")
	r.ferro("-c", "ferro.go.path=none", "-e",
		requireUUID+printUUID).fails("needs the Go compiler", "ferro.go.path is none")

	shell := r.ferro()
	shell.say(":require github.com/google/uuid@v1.99.0")
	shell.await("v1.99.0.info")
	shell.say(":require github.com/google/uuid@v1.6.0\n" + printUUID + ":doc uuid.Parse\n:save saved.ferro")
	shell.await("Parse decodes s into a UUID")
	shell.finish(exitFailed)
	if saved := read(t, filepath.Join(r.dir, "saved.ferro")); saved != requireUUID+printUUID {
		t.Errorf("saved:\n%s", saved)
	}
}

func TestProjectFilesAreLeftAlone(t *testing.T) {
	skipIfShort(t, "it compiles")
	r := offline(t)
	r.env = append(r.env, "GOFLAGS=-mod=mod")
	project := map[string]string{
		"single/go.mod": ownModule, "single/bare.ferro": printUUID, "single/job.ferro": requireUUID + printUUID,
		"work/go.work":                          "go 1.24\n\nuse (\n\t./a\n\t./b\n)\n",
		"work/a/go.mod":                         ownModule,
		"work/b/go.mod":                         "module example.com/b\n\ngo 1.24\n",
		"work/b/b.go":                           "package b\n\nvar Name = \"b\"\n",
		"work/a/go.ferro":                       requireUUID + printUUID + "import \"example.com/b\"\nfmt.Println(b.Name)\n",
		"vendored/go.mod":                       ownModule + "\nrequire example.com/kept v1.0.0\n",
		"vendored/vendor/modules.txt":           "# example.com/kept v1.0.0\n## explicit; go 1.24\nexample.com/kept\n",
		"vendored/vendor/example.com/kept/k.go": "package kept\n\nvar Name = \"kept\"\n",
		"vendored/job.ferro":                    "import \"example.com/kept\"\nfmt.Println(kept.Name)\n",
	}
	r.files(project)
	r.ferro("run", "single/bare.ferro").fails("go.mod requires no module that provides it",
		"go get github.com/google/uuid")
	r.ferro("run", "single/job.ferro").prints("ffff\n")
	// The proxy has this module, and the go command would fetch it if it were allowed to.
	r.start(r.dir+"/single", "ferro", "-e", requireUUID+`import "github.com/tidwall/gjson"`).fails("requires no module")
	r.start(r.dir+"/single", "ferro", "-e", requireUUID+`import "example.com/own/typo"`).fails("has no such package")
	r.ferro("run", "work/a/go.ferro").prints("ffff\nb\n")
	r.ferro("run", "vendored/job.ferro").prints("kept\n")
	r.holds(project)
	if sums, _ := filepath.Glob(filepath.Join(r.dir, "*", "*.sum")); len(sums) > 0 {
		t.Errorf("written: %v", sums)
	}
}

func greeter(greeting string) string {
	return "package greet\n\ntype Word string\n\nfunc Hello() Word { return \"" + greeting + "\" }\n"
}

func TestReloadTakesEditsAndOldCodeStays(t *testing.T) {
	skipIfShort(t, "it compiles")
	r := offline(t)
	r.files(map[string]string{
		"go.mod": ownModule, "greet/g.go": greeter("old"),
		"loud/l.go": "package loud\n\nimport \"example.com/own/greet\"\n\nfunc Hello() greet.Word { return greet.Hello() " +
			"+ \"!\" }\n",
	})
	shell := r.ferro("--master", "local-cluster[1,1,1024]")
	step := func(input, printed string) {
		t.Helper()
		shell.say(input)
		shell.await(printed)
	}
	shell.say(`import "example.com/own/greet"`)
	step("before := sc.Range(0, 1).Map(_ => greet.Hello())\nword := before.First()", "word: greet.Word = ")

	r.files(map[string]string{"greet/g.go": "package greet\n\nfunc Hello() int { return \"\" }\n"})
	step(":reload", "g.go:3")
	r.files(map[string]string{"greet/g.go": greeter("new") + "\nfunc init() { panic(\"no config\") }\n"})
	step(":reload", "greet panicked while it was being initialised: no config")
	r.files(map[string]string{"greet/g.go": greeter("new")})
	step(`import "example.com/own/loud"`, "which has changed since it was imported")
	step(`fmt.Println("still", greet.Hello())`, "still old")

	step(":reload", "reloaded example.com/own/greet")
	shell.say(`import "example.com/own/loud"`)
	step(`fmt.Println(before.First(), sc.Range(0, 1).Map(_ => greet.Hello() + loud.Hello()).First())`, "old newnew!")
	step("word = greet.Hello()", "the package was reloaded")
	shell.finish(exitFailed)

	// A later process must notice an edit too, though it has the earlier build in its cache.
	for _, greeting := range []string{"one", "two"} {
		r.files(map[string]string{"greet/g.go": greeter(greeting)})
		r.ferro("-c", "ferro.tier=native", "-e", `import "example.com/own/greet"; greet.Hello()`).prints(greeting + "\n")
	}
}

func TestErrorsKnowImportedPackages(t *testing.T) {
	skipIfShort(t, "it compiles")
	r := offline(t)
	team, _ := filepath.Abs(teamProject)
	evaluate := func(tier, code string) *running {
		return r.start(team, "ferro", "-c", "ferro.tier="+tier, "-e", `import "example.com/team/weblog"; `+code)
	}
	for _, tier := range []string{"interpreted", "native"} {
		evaluate(tier, `sc.Parallelize([]string{"x"}).Map(s => weblog.MustParse(s).Path).Collect()`).
			fails("short line", "weblog/weblog.go:", "called at -e:1")
	}
	evaluate("auto", `weblog.Parze("")`).fails("did you mean Parse?")
	evaluate("auto", `c := weblog.Dial(); sc.Range(0, 1).Map(_ => c.Capacity()).Sum()`).fails("c.requests", "a channel")
	r.ferro("check", filepath.Join(team, "local.ferro")).
		prints(team + "/local.ferro: it imports example.com/shared/stats, example.com/team/weblog\n")
}

func TestBlankImportOfTheStandardLibraryIsInitialised(t *testing.T) {
	skipIfShort(t, "it compiles")
	r := offline(t)
	const code = `import "image"; import _ "image/gif"; _, format, _ := image.Decode(strings.NewReader("GIF89a")); format`
	r.ferro("-e", code).prints("gif\n")
}

func TestScriptsImportScripts(t *testing.T) {
	r := newRack(t)
	r.files(map[string]string{
		"jobs/job.ferro": "import \"../lib/a.ferro\"\nimport \"../lib/b.ferro\"\nfmt.Println(sc.Range(0, " +
			"3).Map(double).Sum())\n",
		"lib/a.ferro":     "import \"./b.ferro\"\nfunc double(x int) int { return factor * x }\n",
		"lib/b.ferro":     "factor := 2\nfmt.Println(\"b\")\n",
		"cycle/one.ferro": "import \"./two.ferro\"\n", "cycle/two.ferro": "fmt.Println(\"ran\")\nimport \"./one.ferro\"\n",
	})
	r.ferro("run", "jobs/job.ferro").prints("b\n6\n")
	r.start("/", "ferro", "run", filepath.Join(r.dir, "jobs/job.ferro")).prints("b\n6\n")
	r.ferro("check", "jobs/job.ferro").prints("")
	r.files(map[string]string{"jobs/typo.ferro": "import \"../lib/b.ferro\"\nfmt.Println(factr)\n"})
	if printed := r.ferro("run", "jobs/typo.ferro").finish(exitFailed); printed != "" {
		t.Errorf("the imported script ran before a mistake was found, and printed %q", printed)
	}
	r.ferro("run", "cycle/one.ferro").fails("cycle/one.ferro imports cycle/two.ferro imports cycle/one.ferro",
		"two.ferro:2")

	shell := r.ferro()
	shell.say("import \"./lib/a.ferro\"\nimport \"./lib/b.ferro\"\nfmt.Println(\"first\", " +
		"double(4))\n:save jobs/saved.ferro")
	shell.await("saved 3 cells")
	r.ferro("run", "jobs/saved.ferro").prints("b\nfirst 8\n")
	r.files(map[string]string{"lib/a.ferro": "func double(x int) int { return x + x + 1 }\n"})
	shell.say(":reload\nfmt.Println(\"then\", double(4))")
	shell.prints("b\nfirst 8\nthen 9\n")
}

// The runtime makes the method table of the first value, and a later plugin brings its own for the same two types.
func TestInterfacesMadeEarlierMatchInLaterPlugins(t *testing.T) {
	skipIfShort(t, "it compiles")
	r := newRack(t)
	for _, tier := range []string{"auto", "native"} {
		shell := r.ferro("-c", "ferro.tier="+tier)
		shell.say(`:silent
import "unique"
type Shape interface{ Area() int }; type Square int; func (s Square) Area() int { return int(s * s) }
var boxed any = Square(2)
shape := boxed.(Shape)
var address fmt.Stringer = netip.IPv4Unspecified()
_, isSquare := shape.(Square); _, isAddr := address.(netip.Addr); fmt.Println(isSquare, isAddr, unique.Make(1).Value())
fmt.Println(shape == Shape(Square(2)), boxed.(Shape) == shape, address == fmt.Stringer(netip.IPv4Unspecified()))
type A struct{ Shape }; type B struct{ Shape }; type C struct{ Shape }; type D struct{ Shape }
switch shape.(type) { case A, B, C, D: fmt.Println("other")
case Square: fmt.Println("square", unique.Make(2).Value()) }`)
		shell.prints("true true 1\ntrue true true\nsquare 2\n")
	}
}
