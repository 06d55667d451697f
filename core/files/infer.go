package files

import (
	"context"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/csv"
	"github.com/ferro/ferro/core/files/infer"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/vfs"
)

// Inference reads the start of each of a few files.
const (
	sampledFiles   = 10
	sampledRecords = 20_000
)

// Inferred is Go text for a file's records.
type Inferred struct {
	Declaration string // of the struct, after those of the structs within it
	Read        string // an expression such as sc.CSVFile[TripsRow]("trips.csv", "sep=;")
}

// Infer samples CSV, JSON Lines or Parquet. The options are the reader's, and it adds those that it can work out.
func (s *System) Infer(ctx context.Context, written string, options ...string) (Inferred, error) {
	in, err := Declare(Input{Format: Text, Path: written})
	if err != nil {
		return Inferred{}, err
	}
	found, err := s.list(ctx, in.Dir, in.Path)
	if err != nil {
		return Inferred{}, err
	}
	if found = slices.DeleteFunc(found, func(file vfs.Info) bool { return file.Size == 0 }); len(found) == 0 {
		return Inferred{}, fmt.Errorf("%s is empty", written)
	}
	sample := &sample{ctx: ctx, system: s, in: in, files: spread(found, sampledFiles)}
	sample.in.Options, sample.in.Elem = slices.Clone(options), reflect.TypeFor[string]()
	if err := sample.recognise(); err != nil {
		return Inferred{}, err
	}
	row, err := sample.take()
	if err != nil {
		return Inferred{}, err
	}
	if !row.IsRecord() {
		return Inferred{}, fmt.Errorf("%s has no records with named columns", written)
	}
	addFolders(row, found)
	name := typeName(written)
	read := fmt.Sprintf("sc.%s[%s](%q", sample.in.Format, name, written)
	for _, text := range sample.in.Options {
		read += fmt.Sprintf(", %q", text)
	}
	tag := strings.ToLower(strings.TrimSuffix(string(sample.in.Format), "File"))
	return Inferred{infer.Declare(row, name, tag), read + ")"}, nil
}

// spread picks up to n files evenly.
func spread(files []vfs.Info, n int) []vfs.Info {
	picked := make([]vfs.Info, min(n, len(files)))
	for i := range picked {
		picked[i] = files[i*len(files)/len(picked)]
	}
	return picked
}

// addFolders adds the columns that every file has a folder for, and does not hold itself.
func addFolders(row *infer.Type, files []vfs.Info) {
	sampler := infer.NewSampler(&option.Set{TimeZone: time.UTC})
	for _, first := range column.Folders(files[0].Path) {
		var values []column.Folder
		for _, file := range files {
			folders := column.Folders(file.Path)
			if i := slices.IndexFunc(folders, func(f column.Folder) bool { return f.Name == first.Name }); i >= 0 {
				values = append(values, folders[i])
			}
		}
		if len(values) == len(files) && !row.Has(first.Name) {
			for _, value := range values {
				sampler.AddFolder(row.Field(first.Name), value)
			}
		}
	}
}

// typeName ends in Row so that it shadows nothing of the API's.
func typeName(written string) string {
	for written = splitCommas(written)[0]; written != "." && written != "/"; written = path.Dir(written) {
		base, _, _ := strings.Cut(path.Base(written), ".")
		if base != "" && !isPattern(base) && !strings.Contains(base, "=") && !strings.HasPrefix(base, "part-") {
			return infer.Identifier(base, "File") + "Row"
		}
	}
	return "Row"
}

// recognise chooses the format from the first file's first line, and the options that the line shows.
func (s *sample) recognise() error {
	first := s.files[0]
	head := make([]byte, 4)
	err := s.with(first, &option.Set{}, func(piece *openPiece) error {
		_, _ = piece.File.ReadAt(head, 0) // a failure is met again below
		return nil
	})
	if err != nil || string(head) == "PAR1" {
		s.in.Format = Parquet
		return err
	}
	s.in.Format = CSV
	_, options, _, err := s.system.prepare(s.in)
	if err != nil {
		return err
	}
	line, err := s.firstLine(first, options)
	switch trimmed := strings.TrimSpace(line); {
	case trimmed == "{" || trimmed == "[" ||
		strings.HasPrefix(trimmed, "[") && strings.HasPrefix(strings.TrimSpace(trimmed[1:]), "{"):
		s.in.Format = JSON
		if !options.Given("multiLine") {
			s.in.Options = append(s.in.Options, "multiLine=true")
		}
	case strings.HasPrefix(trimmed, "{"):
		s.in.Format = JSON
	case csv.LikelySep(line) != "," && !options.Given("sep"):
		s.in.Options = append(s.in.Options, "sep="+strings.ReplaceAll(csv.LikelySep(line), `\t`, "\t"))
	}
	return err
}
