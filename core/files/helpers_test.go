package files

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ferro/ferro/core/batch"
)

// TestMain keeps the property tests short, since each case writes files. Give -rapid.checks for more.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.checks", "30"); err != nil {
		panic(err)
	}
	m.Run()
}

// Option and Pair are declared as the API declares them.
type Option[T any] struct {
	Value T `ferro:"option"`
	OK    bool
}

type Pair[K, V any] struct {
	Key   K `ferro:"pair"`
	Value V
}

func some[T any](v T) Option[T] { return Option[T]{v, true} }

var local = New(Settings{})

func input[T any](format Format, path string, options ...string) Input {
	return Input{Format: format, Path: path, Options: options, Elem: batch.For[T]()}
}

func readSplit[T any](s *System, in Input, split Split) ([]T, Stats, error) {
	r, err := s.Open(context.Background(), in, split)
	if err != nil {
		return nil, Stats{}, err
	}
	defer r.Close()
	var all []T
	for {
		elements, err := r.Next()
		if errors.Is(err, io.EOF) {
			return all, r.Stats(), nil
		} else if err != nil {
			return nil, r.Stats(), err
		}
		all = append(all, batch.As[T](elements)...)
	}
}

// glom reads an input as the engine would, a partition at a time.
func glom[T any](s *System, in Input) ([][]T, error) {
	in, err := Declare(in)
	if err != nil {
		return nil, err
	}
	splits, err := s.Plan(context.Background(), in, 2)
	if err != nil {
		return nil, err
	}
	partitions := make([][]T, len(splits))
	for i, split := range splits {
		if partitions[i], _, err = readSplit[T](s, in, split); err != nil {
			return nil, err
		}
	}
	return partitions, nil
}

func collect[T any](s *System, in Input) (all []T, err error) {
	partitions, err := glom[T](s, in)
	for _, partition := range partitions {
		all = append(all, partition...)
	}
	return all, err
}

func read[T any](format Format, path string, options ...string) ([]T, error) {
	return collect[T](local, input[T](format, path, options...))
}

const testShare = 4 << 20

func withinShare(bytes int64) (bool, error) { return bytes < testShare, nil }

func writePart[T any](s *System, job Job, partition int, elements []T) (Part, error) {
	w, err := s.Create(context.Background(), job, partition, withinShare)
	if err != nil {
		return Part{}, err
	}
	defer w.Abort()
	if err := w.Write(batch.Of(elements)); err != nil {
		return Part{}, err
	}
	return w.Commit()
}

func save[T any](s *System, format Format, path string, partitions [][]T, options ...string) error {
	ctx := context.Background()
	job, err := s.Begin(ctx, Output{format, path, options, batch.For[T]()})
	if err != nil {
		return err
	}
	parts := make([]Part, len(partitions))
	for i, elements := range partitions {
		if parts[i], err = writePart(s, job, i, elements); err != nil {
			return errors.Join(err, s.Abort(ctx, job))
		}
	}
	return s.Commit(ctx, job, parts)
}

// tree makes a folder of files from pairs of name and content.
func tree(t testing.TB, namesAndContents ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(namesAndContents); i += 2 {
		path := filepath.Join(dir, namesAndContents[i])
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(namesAndContents[i+1]), 0o666))
	}
	return dir
}

func file(t testing.TB, name, content string) string {
	return filepath.Join(tree(t, name, content), name)
}

// snapshot maps every file below dir, hidden ones too, to its content.
func snapshot(t testing.TB, dir string) map[string]string {
	contents := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		content, _ := os.ReadFile(path)
		contents[strings.TrimPrefix(path, dir+"/")] = string(content)
		return nil
	}))
	return contents
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T any](t failer, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateNaNs(),
		cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func wantRead[T any](t failer, want []T, format Format, path string, options ...string) {
	t.Helper()
	got, err := read[T](format, path, options...)
	must(t, err)
	equal(t, got, want)
}

func wantError(t failer, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }
