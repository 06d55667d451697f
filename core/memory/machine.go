package memory

import (
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
)

// unknownMachine is assumed where neither /proc nor a cgroup says how much memory there is.
const unknownMachine = 8 << 30

// DefaultBudget is half of the machine's memory, or of the cgroup's limit if that is lower.
func DefaultBudget() int64 { return available(os.DirFS("/")) / 2 }

func available(root fs.FS) int64 {
	read := func(name string) string {
		content, _ := fs.ReadFile(root, name) // a missing file sets no limit
		return string(content)
	}
	total := int64(unknownMachine)
	if fields := strings.Fields(read("proc/meminfo")); len(fields) > 1 && fields[0] == "MemTotal:" {
		if kilobytes, err := strconv.ParseInt(fields[1], 10, 64); err == nil {
			total = kilobytes << 10
		}
	}
	limits := []string{"sys/fs/cgroup/memory.max", "sys/fs/cgroup/memory/memory.limit_in_bytes"}
	for line := range strings.Lines(read("proc/self/cgroup")) {
		group, _ := strings.CutPrefix(strings.TrimSpace(line), "0::")
		for ; strings.HasPrefix(group, "/") && group != "/"; group = path.Dir(group) {
			limits = append(limits, path.Join("sys/fs/cgroup", group, "memory.max"))
		}
	}
	for _, name := range limits {
		if limit, err := strconv.ParseInt(strings.TrimSpace(read(name)), 10, 64); err == nil {
			total = min(total, limit)
		}
	}
	return total
}
