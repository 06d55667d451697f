package files

import (
	"path/filepath"
	"strings"
)

// LocalPaths lists the paths and patterns on this machine's disks that a path, as a user wrote it, stands for. Those
// that were relative stay so.
func LocalPaths(written string) (paths []string) {
	for _, entry := range splitPaths(written) {
		if root, rest := anchor("", strings.TrimSpace(entry)); !strings.Contains(root, "://") {
			paths = append(paths, filepath.Join(root, rest))
		}
	}
	return paths
}
