package files

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSplitsAreSparks(t *testing.T) {
	in := input[string](Text, file(t, "in", "aaaa\nbbbb\ncccc\ndddd\n"))
	for minPartitions, want := range map[int]string{
		0: "[[aaaa bbbb cccc] [dddd]]",
		3: "[[aaaa bbbb] [cccc] [dddd] []]",
		4: "[[aaaa bbbb] [cccc] [dddd] []]",
		7: "[[aaaa] [] [bbbb] [] [cccc] [] [] [dddd] [] []]",
	} {
		in.MinPartitions = minPartitions
		got, err := glom[string](local, in)
		must(t, err)
		equal(t, fmt.Sprint(got), want)
	}
}

// atEveryCut reads a file as two pieces, for every place where it can be cut, and as pieces of one byte.
func atEveryCut[T any](t failer, in Input, check func([]T, error)) {
	t.Helper()
	info, err := local.Local.Stat(context.Background(), in.Path)
	must(t, err)
	for cut := int64(1); cut < info.Size; cut++ {
		got, _, err := readSplit[T](local, in, Split{
			[]Piece{{File: info, End: cut}, {File: info, Start: cut, End: info.Size}},
		})
		check(got, err)
	}
	got, _, err := readSplit[T](local, in, Split{appendPieces(nil, info, 1)})
	check(got, err)
}

func TestTextIsTheSameWhereverItIsCut(t *testing.T) {
	path, ending := file(t, "in", ""), regexp.MustCompile("\r\n|\r|\n")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "é", "\xe9", "\n", "\r", "\r\n"}),
			0, 16).Draw(t, "text"), "")
		mark := rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "mark")
		must(t, os.WriteFile(path, []byte(mark+text), 0o666))
		want := ending.Split(text, -1)
		if want[len(want)-1] == "" {
			want = want[:len(want)-1]
		}
		atEveryCut(t, input[string](Text, path), func(got []string, err error) {
			must(t, err)
			equal(t, got, want)
		})
	})
}

func TestLinesCrossBlocks(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		want := []string{strings.Repeat("x", 256<<10-1), strings.Repeat("y", 700_000)}
		for i := range 50_000 {
			want = append(want, fmt.Sprint(i))
		}
		in := input[string](Text, file(t, "in", strings.Join(want, ending)))
		for _, in.MinPartitions = range []int{1, 7} {
			got, err := collect[string](local, in)
			must(t, err)
			equal(t, strings.Join(got, "|") == strings.Join(want, "|"), true)
		}
	}
}

func TestRecordSizeLimit(t *testing.T) {
	small := New(Settings{MaxRecordSize: 10})
	got, err := collect[string](small, input[string](Text, file(t, "in", "a\r\n0123456789\r\n0123456789")))
	must(t, err)
	equal(t, got, []string{"a", "0123456789", "0123456789"})

	path := file(t, "long", "a\n0123456789x\nb\n")
	wantError(t, errorOf(collect[string](small, input[string](Text, path))), path, "ferro.files.maxRecordSize")
	wantError(t, errorOf(collect[Pair[string, string]](small, input[string](WholeText, path))),
		path, "ferro.files.maxRecordSize")
	wantError(t, errorOf(collect[Pair[string, []byte]](small, input[string](Binary, path))),
		path, "ferro.files.maxRecordSize")
}

func TestWholeFilesAndPaths(t *testing.T) {
	dir := tree(t, "a", "\uFEFFone\r\ntwo", "b", "")
	wantRead(t, []Pair[string, string]{{dir + "/a", "one\r\ntwo"}, {dir + "/b", ""}}, WholeText, dir)
	wantRead(t, []Pair[string, []byte]{{dir + "/a", []byte("\uFEFFone\r\ntwo")}, {dir + "/b", nil}}, Binary, dir)
	wantRead(t, []Pair[string, string]{{dir + "/a", "one"}, {dir + "/a", "two"}}, TextWithPath, dir)
}

func TestEncodingSetting(t *testing.T) {
	got, err := collect[string](New(Settings{Encoding: "windows-1252"}),
		input[string](Text, file(t, "in", "caf\xe9\n\x80")))
	must(t, err)
	equal(t, got, []string{"café", "€"})
}

func TestSavedTextReadsBack(t *testing.T) {
	for _, compression := range textCompressions {
		dir := t.TempDir() + "/deep/out"
		must(t, save(local, Text, dir, [][]string{{"a", ""}, nil, {"b"}}, "compression="+compression))
		wantRead(t, []string{"a", "", "b"}, Text, dir)
	}
}
