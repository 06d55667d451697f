package stdlib

import (
	"archive/zip"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/ferro/ferro/interp/front/stdlib/internal/archive"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

func check(source string) error {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "x.go", source, 0)
	if err != nil {
		return err
	}
	_, err = (&types.Config{Importer: Importer{}}).Check("main", fset, []*ast.File{file}, nil)
	return err
}

func TestChecksShareThePackagesWhileOthersAreDecoded(t *testing.T) {
	const source = `package main
import ("fmt"; "io"; "maps"; "os"; "slices"; "time")
var w io.Writer = os.Stdout
func f(info os.FileInfo) time.Time { fmt.Fprint(w, slices.Sorted(maps.Keys(map[int]int{}))); return info.ModTime() }
`
	var group sync.WaitGroup
	for _, path := range Paths() {
		group.Go(func() {
			if err := check(source); err != nil {
				t.Error(err)
			}
			if pkg, err := Import(path); err != nil || !pkg.Complete() || pkg.Path() != path {
				t.Errorf("Import(%q) = %v, %v", path, pkg, err)
			}
		})
	}
	group.Wait()
}

func TestOnlyPublicPackagesAreThere(t *testing.T) {
	for _, path := range []string{"internal/abi", "vendor/golang.org/x/net/idna", "cmd/go", "example.com/x", ""} {
		if _, err := Import(path); err == nil || slices.Contains(Paths(), path) {
			t.Errorf("%q can be imported", path)
		}
	}
	if !slices.Contains(Paths(), "math/rand/v2") || !slices.IsSorted(Paths()) {
		t.Errorf("the paths are %v", Paths())
	}
}

func TestConstantsDescribeThisMachineAndHaveNoPosition(t *testing.T) {
	pkg, err := Import("runtime")
	if err != nil {
		t.Fatal(err)
	}
	arch := pkg.Scope().Lookup("GOARCH").(*types.Const)
	if constant.StringVal(arch.Val()) != runtime.GOARCH || pkg.Scope().Lookup("GC").Pos().IsValid() {
		t.Errorf("GOARCH is %v, and GC is at %v", arch.Val(), pkg.Scope().Lookup("GC").Pos())
	}
}

func TestEachPlatformHasItsOwnSystemCalls(t *testing.T) {
	entries, err := openArchive()
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"": "65536 10", "@linux/arm64": "16384 10"}
	want["@darwin/amd64"], want["@darwin/arm64"] = "1048576 30", "1048576 30"
	for _, entry := range entries.File {
		suffix, ok := strings.CutPrefix(entry.Name, "syscall")
		if !ok {
			continue
		}
		data, err := entry.Open()
		if err != nil {
			t.Fatal(err)
		}
		pkg, err := gcexportdata.Read(data, token.NewFileSet(), map[string]*types.Package{}, "syscall")
		if err != nil {
			t.Fatal(err)
		}
		value := func(name string) string { return pkg.Scope().Lookup(name).(*types.Const).Val().String() }
		if got := value("O_DIRECTORY") + " " + value("SIGUSR1"); got != want[suffix] {
			t.Errorf("%s has O_DIRECTORY and SIGUSR1 as %s, want %s", entry.Name, got, want[suffix])
		}
		delete(want, suffix)
	}
	if len(want) > 0 {
		t.Errorf("these platforms are missing: %v", want)
	}
}

func TestExportDataIsCurrent(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the standard library")
	}
	if version.Lang(runtime.Version()) != goruntime.Language() || runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skipf("the export data describes %s on linux/amd64", goruntime.Language())
	}
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("there is no Go toolchain")
	}
	fresh, err := archive.Make(nil) // The other platforms are made with it, and would take long to compile.
	if err != nil {
		t.Fatal(err)
	}
	// Patch releases change unexported fields, so the public declarations are compared, not the bytes.
	embedded, err := archives.ReadFile("export/" + goruntime.Language() + ".zip")
	if err != nil {
		t.Fatal(err)
	}
	want, got := declarations(t, string(fresh)), declarations(t, string(embedded))
	if !slices.Equal(got, want) {
		t.Errorf("the archive has %d declarations and differs from this Go's %d: run go generate ./interp/front/stdlib",
			len(got), len(want))
	}
	if !strings.Contains(strings.Join(got, "\n"), "func strings.SplitSeq(") {
		t.Error("strings.SplitSeq is missing")
	}
}

func declarations(t *testing.T, zipped string) []string {
	entries, err := zip.NewReader(strings.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, entry := range entries.File {
		if strings.Contains(entry.Name, "@") {
			continue
		}
		data, err := entry.Open()
		if err != nil {
			t.Fatal(err)
		}
		pkg, err := gcexportdata.Read(data, token.NewFileSet(), map[string]*types.Package{}, entry.Name)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			switch object := pkg.Scope().Lookup(name); {
			case !object.Exported():
			case types.IsInterface(object.Type()) || !isTypeName(object):
				all = append(all, object.String())
			default:
				all = append(all, entry.Name+"."+name)
			}
		}
	}
	return all
}

func isTypeName(object types.Object) bool {
	_, ok := object.(*types.TypeName)
	return ok
}
