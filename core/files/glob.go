package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ferro/ferro/core/files/vfs"
)

const maxAlternatives = 10_000

func isPattern(text string) bool { return strings.ContainsAny(text, `*?[{\`) }

// glob returns each file that a pattern matches once, sorted by path. It walks by itself, where
// doublestar.Glob would enter hidden folders.
func glob(ctx context.Context, holder vfs.FS, root, pattern string) ([]vfs.Info, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, missingError("input path does not exist, and is not a valid pattern: " + join(root, pattern))
	}
	alternatives := expandBraces(nil, pattern)
	if len(alternatives) > maxAlternatives {
		return nil, fmt.Errorf("the braces of %s make more than %d paths", join(root, pattern), maxAlternatives)
	}
	walk := globWalk{holder: holder}
	for _, alternative := range alternatives {
		segments := strings.FieldsFunc(alternative, func(r rune) bool { return r == '/' })
		walk.deep = slices.Contains(segments, "**")
		if err := walk.match(ctx, vfs.Info{Path: root, Dir: true}, segments); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(walk.found, func(a, b vfs.Info) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(walk.found, func(a, b vfs.Info) bool { return a.Path == b.Path }), nil
}

type globWalk struct {
	holder vfs.FS
	deep   bool // the pattern has **, so a folder that it matches is not opened: a folder x.go holds no Go
	found  []vfs.Info
}

func (w *globWalk) match(ctx context.Context, at vfs.Info, segments []string) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case len(segments) == 0 && at.Dir && w.deep:
		return nil
	case len(segments) == 0:
		files, err := contents(ctx, w.holder, at)
		w.found = append(w.found, files...)
		return err
	case !at.Dir:
		return nil
	case !isPattern(segments[0]):
		// Going past all the plain names at once spares the folders between, which a policy may forbid.
		plain := 1
		for plain < len(segments) && !isPattern(segments[plain]) {
			plain++
		}
		next, err := w.holder.Stat(ctx, join(at.Path, path.Join(segments[:plain]...)))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		return w.match(ctx, next, segments[plain:])
	}
	entries, err := w.holder.List(ctx, at.Path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := w.matchEntry(ctx, entry, segments); err != nil {
			return err
		}
	}
	return nil
}

func (w *globWalk) matchEntry(ctx context.Context, entry vfs.Info, segments []string) error {
	segment, name := segments[0], path.Base(entry.Path)
	if segment == "**" {
		// Links are not followed, since they can form a loop.
		if entry.Dir && !entry.Link && !hidden(entry) {
			if err := w.match(ctx, entry, segments); err != nil {
				return err
			}
		}
		if len(segments) == 1 {
			return w.matchEntry(ctx, entry, []string{"*"})
		}
		return w.matchEntry(ctx, entry, segments[1:])
	}
	if hidden(entry) && segment[0] != name[0] || !doublestar.MatchUnvalidated(segment, name) {
		return nil
	}
	return w.match(ctx, entry, segments[1:])
}

// expandBraces appends the patterns that {a,b} stands for. An alternative may hold slashes.
func expandBraces(patterns []string, pattern string) []string {
	depth, open := 0, 0
	for i := 0; i < len(pattern) && len(patterns) <= maxAlternatives; i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{':
			depth++
			if depth == 1 {
				open = i
			}
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			for _, choice := range splitCommas(pattern[open+1 : i]) {
				patterns = expandBraces(patterns, pattern[:open]+choice+pattern[i+1:])
			}
			return patterns
		}
	}
	return append(patterns, pattern)
}
