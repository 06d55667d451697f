package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/ferro/ferro/core/files/commit"
	"github.com/ferro/ferro/core/files/vfs"
	"github.com/ferro/ferro/core/files/web"
)

// checkPath refuses credentials in a path, because paths appear in logs and names. Those of a web URL are allowed,
// since Shown takes them out.
func checkPath(written string) error {
	if strings.TrimSpace(written) == "" {
		return errors.New("the path is empty")
	}
	for _, entry := range splitPaths(written) {
		if isURL(entry) {
			if err := web.Check(strings.TrimSpace(entry)); err != nil {
				return err
			}
			continue
		}
		for _, rest := range strings.Split(entry, "://")[1:] {
			if host, _, _ := strings.Cut(rest, "/"); strings.ContainsAny(host, ":@") {
				return errors.New("a path may not hold credentials or a port; set AWS_ACCESS_KEY_ID, " +
					"AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL")
			}
		}
	}
	return nil
}

// anchor parts a path as written into a root, which is never a pattern, and the rest.
func anchor(dir, written string) (root, rest string) {
	for _, prefix := range []string{"file://localhost/", "file:/"} {
		if rest, ok := strings.CutPrefix(written, prefix); ok {
			return "/", rest
		}
	}
	if scheme, after, ok := strings.Cut(written, "://"); ok && !strings.ContainsAny(scheme, "/,") {
		bucket, rest, _ := strings.Cut(after, "/")
		return scheme + "://" + bucket, rest
	}
	if written == "~" || strings.HasPrefix(written, "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return home, written[1:]
		}
	}
	if strings.HasPrefix(written, "/") {
		return "/", written
	}
	return dir, written
}

// join is path.Join that leaves a scheme and bucket alone.
func join(root, rest string) string {
	if strings.HasPrefix(root, "/") {
		return path.Join(root, rest)
	}
	return strings.TrimSuffix(root+path.Join("/", rest), "/")
}

// list returns the files that a path names, in order.
func (s *System) list(ctx context.Context, dir, written string) ([]vfs.Info, error) {
	entries := splitPaths(written)
	if len(entries) > 1 {
		// Any failure here only means that the commas are a list's.
		whole := join(anchor(dir, written))
		if holder, err := s.holder(whole); err == nil {
			if _, err := holder.Stat(ctx, whole); err == nil {
				entries = []string{written}
			}
		}
	}
	var all []vfs.Info
	for _, entry := range entries {
		if len(entries) > 1 {
			entry = strings.TrimSpace(entry)
		}
		if entry == "" {
			return nil, fmt.Errorf("the list of paths %q has an empty entry", Shown(written))
		}
		found, err := s.listEntry(ctx, dir, entry)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// listEntry sees a table that is being saved as it was before the commit, or as it is after.
func (s *System) listEntry(ctx context.Context, dir, entry string) ([]vfs.Info, error) {
	if isURL(entry) {
		file, err := s.web.Find(ctx, strings.TrimSpace(entry))
		return []vfs.Info{file}, err
	}
	root, rest := anchor(dir, entry)
	holder, err := s.holder(join(root, rest))
	if err != nil {
		return nil, err
	}
	store, ok := holder.(vfs.Store)
	if !ok {
		return listPath(ctx, holder, root, rest)
	}
	return commit.Read(ctx, store, func(view *commit.View) ([]vfs.Info, error) { return listPath(ctx, view, root, rest) })
}

func listPath(ctx context.Context, holder vfs.FS, root, rest string) ([]vfs.Info, error) {
	absolute := join(root, rest)
	info, err := holder.Stat(ctx, absolute)
	if errors.Is(err, fs.ErrNotExist) && strings.Contains(root, "://") && strings.Contains(rest, "//") {
		info, err = holder.Stat(ctx, root+"/"+rest) // in a key, two slashes are not the same as one
	}
	if errors.Is(err, fs.ErrPermission) && isPattern(rest) { // a policy may allow only what the pattern matches
		err = fs.ErrNotExist
	}
	switch {
	case err == nil:
		return contents(ctx, holder, info)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case !isPattern(rest):
		return nil, missingError("input path does not exist: " + absolute)
	}
	found, err := glob(ctx, holder, root, rest)
	if err == nil && len(found) == 0 {
		err = missingError("input pattern " + absolute + " matches no files")
	}
	return found, err
}

type missingError string

func (e missingError) Error() string { return string(e) }
func (missingError) Unwrap() error   { return fs.ErrNotExist }

// contents returns a file itself, or the files of a folder and of its column=value folders.
func contents(ctx context.Context, holder vfs.FS, info vfs.Info) ([]vfs.Info, error) {
	if !info.Dir {
		return []vfs.Info{info}, nil
	}
	entries, err := holder.List(ctx, info.Path)
	if err != nil {
		return nil, err
	}
	var files []vfs.Info
	for _, entry := range entries {
		if hidden(entry) {
			continue
		}
		if entry.Dir && !strings.Contains(path.Base(entry.Path), "=") {
			return nil, fmt.Errorf("%s holds the folder %s; to read folders within folders, give %s",
				info.Path, path.Base(entry.Path), join(info.Path, "**"))
		}
		inner, err := contents(ctx, holder, entry)
		if err != nil {
			return nil, err
		}
		files = append(files, inner...)
	}
	return files, nil
}

// hidden is Spark's rule, by which _id=7 is a partition's folder and so is seen.
func hidden(info vfs.Info) bool {
	name := path.Base(info.Path)
	return name[0] == '.' || name[0] == '_' && (!info.Dir || !strings.Contains(name, "="))
}

// splitCommas cuts at the commas that are outside braces.
func splitCommas(text string) []string {
	var parts []string
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == ',' && depth == 0:
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	return append(parts, text[start:])
}
