package files

import (
	"cmp"
	"context"
	"strings"

	"github.com/ferro/ferro/core/files/vfs"
	"github.com/ferro/ferro/core/files/web"
)

// splitPaths cuts a list of paths at its commas. A URL may hold commas, so it ends only where the next URL starts.
func splitPaths(written string) []string {
	var paths []string
	for _, part := range splitCommas(written) {
		last := len(paths) - 1
		if last >= 0 && isURL(paths[last]) && !isURL(part) {
			paths[last] += "," + part
		} else {
			paths = append(paths, part)
		}
	}
	return paths
}

func isURL(written string) bool { return web.IsURL(strings.TrimSpace(written)) }

// Shown returns a path as it may be logged: each URL in it is without its user, password and query.
func Shown(written string) string {
	paths := splitPaths(written)
	for i, path := range paths {
		if isURL(path) {
			paths[i] = web.Shown(strings.TrimSpace(path))
		}
	}
	return strings.Join(paths, ",")
}

// open opens a file that has been listed.
func (s *System) open(ctx context.Context, file vfs.Info) (vfs.File, error) {
	if web.IsURL(file.Path) {
		return s.web.Open(ctx, file, s.Local)
	}
	holder, err := s.holder(file.Path)
	if err != nil {
		return nil, err
	}
	return holder.Open(ctx, file)
}

// Location is the path that tasks read the piece from, which for a download is not its URL.
func (p Piece) Location() string { return cmp.Or(p.File.Source, p.File.Path) }
