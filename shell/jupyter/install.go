package jupyter

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
)

// Install registers the kernel "ferro", which Jupyter starts with command and the path of a connection file.
// An empty prefix means the user's own kernels. It returns the folder that it wrote.
func Install(prefix string, command []string) (dir string, err error) {
	dataDir := filepath.Join(prefix, "share", "jupyter")
	if prefix == "" {
		dataDir, err = userDataDir()
		if err != nil {
			return "", err
		}
	}
	spec, err := json.MarshalIndent(object{
		"argv": append(command, "{connection_file}"), "display_name": "ferro (Go)", "language": "go",
		// A signal would go to the whole process group, and end the programs that the kernel has started.
		"interrupt_mode": "message",
	}, "", "  ")
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dataDir, "kernels", "ferro")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, "kernel.json"), append(spec, '\n'), 0o644)
}

// userDataDir is the folder that "jupyter --data-dir" prints.
func userDataDir() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Jupyter"), err
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, "jupyter"), nil
	}
	return filepath.Join(home, ".local", "share", "jupyter"), err
}
