package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	exampleProject = "scripts/weblog"
	smallCluster   = "local-cluster[2,1,1024]"
)

func TestExampleProject(t *testing.T) {
	pages := filepath.Join(t.TempDir(), "pages.parquet")
	run(command(t, exampleProject, "run", "etl.ferro", "access.log", pages)).expect(t, "kept 198 of 200 lines\n")
	tested := run(command(t, exampleProject, "test", "-v"))
	if tested.err != nil || strings.Count(tested.stdout, "--- PASS") != 2 {
		t.Errorf("ferro test: %v\n%s%s", tested.err, tested.stdout, tested.stderr)
	}
}

// runJupyter installs the kernel, runs Python from the environment that FERRO_TEST_JUPYTER names, and returns what it
// printed.
func runJupyter(t *testing.T, master, dir string, args ...string) outcome {
	t.Helper()
	environment := os.Getenv("FERRO_TEST_JUPYTER")
	if environment == "" {
		t.Skip("FERRO_TEST_JUPYTER does not name an environment with jupyter_kernel_test and nbconvert")
	}
	prefix := t.TempDir()
	run(command(t, ".", "kernel", "install", "--prefix", prefix)).
		expect(t, "installed the kernel ferro in "+prefix+"/share/jupyter/kernels/ferro\n")
	python := exec.CommandContext(t.Context(), filepath.Join(environment, "bin", "python"), args...)
	python.Dir, python.Env = dir, append(os.Environ(), isolate(t, t.TempDir(), "spark.master "+master)...)
	python.Env = append(python.Env, "JUPYTER_PATH="+filepath.Join(prefix, "share", "jupyter"))
	result := run(python)
	if result.err != nil {
		t.Fatalf("%v\n%s%s", result.err, result.stdout, result.stderr)
	}
	return result
}

func TestJupyterKernelSuite(t *testing.T) {
	for _, master := range []string{"local[2]", smallCluster} {
		t.Run(master, func(t *testing.T) {
			if report := runJupyter(t, master, "testdata/jupyter", "kernel_test.py").stderr; !strings.Contains(report,
				"OK (skipped=2)") {
				t.Error(report)
			}
		})
	}
}

func TestJupyterRunsTheExampleNotebook(t *testing.T) {
	for _, master := range []string{"local[2]", smallCluster} {
		t.Run(master, func(t *testing.T) {
			notebook := runJupyter(t, master, exampleProject,
				"-m", "nbconvert", "--execute", "--to", "notebook", "--stdout", "explore.ipynb").stdout
			for _, want := range []string{"only the first 3 shown", ">/api/orders</td>", `"image/svg+xml"`, "int = 5"} {
				if !strings.Contains(notebook, want) {
					t.Errorf("the notebook lacks %s:\n%.6000s", want, notebook)
				}
			}
		})
	}
}
