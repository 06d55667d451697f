package files

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/infer"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/vfs"
)

// Inference reads the start of each of a few files. The limits are for all of them together, and it stops once it has
// both that many records and that much text. A column's first empty cell often comes late, so the text is as much as
// takes about a second.
const (
	sampledFiles    = 10
	sampledRecords  = column.SampledRecords
	sampledText     = 32 << 20
	settlingRecords = 25 * sampledRecords
)

// sampleAll is the option of Infer that lifts those limits.
const sampleAll = "sample=all"

// Inferred is Go text for a file's records.
type Inferred struct {
	Name        string   // what the data is called, such as Trips; the struct's name adds Row
	Declaration string   // of the struct, after those of the structs within it
	Read        string   // an expression such as sc.CSVFile[TripsRow]("trips.csv", "sep=;")
	Notes       []string // what was assumed or left unread, as sentences
}

// Infer samples CSV, JSON or Parquet. The options are sample=all and the reader's, to which it adds what it finds.
func (s *System) Infer(ctx context.Context, written string, options ...string) (Inferred, error) {
	in, err := Declare(Input{Format: Parquet, Path: written, Elem: batch.For[string]()})
	if err != nil {
		return Inferred{}, err
	}
	found, err := s.listInput(ctx, in)
	if err != nil {
		return Inferred{}, err
	}
	found = slices.DeleteFunc(found, func(file vfs.Info) bool { return file.Size == 0 })
	if len(found) == 0 {
		return Inferred{}, fmt.Errorf("%s is empty", written)
	}
	in.Options = slices.DeleteFunc(slices.Clone(options), func(text string) bool { return text == sampleAll })
	sample := &sample{ctx: ctx, system: s, in: in, files: found, isAll: slices.Contains(options, sampleAll)}
	if !sample.isAll {
		sample.files = spread(found, sampledFiles)
	}
	if err := sample.take(); err != nil {
		return Inferred{}, err
	}
	if !sample.row.IsRecord() {
		return Inferred{}, fmt.Errorf("%s has no records with named columns", written)
	}
	addFolders(sample.row, found)
	name := dataName(written)
	read := fmt.Sprintf("sc.%s[%sRow](%q", sample.in.Format, name, written)
	for _, text := range sample.in.Options {
		read += fmt.Sprintf(", %q", text)
	}
	tag := strings.ToLower(strings.TrimSuffix(string(sample.in.Format), "File"))
	return Inferred{name, infer.Declare(sample.row, name+"Row", tag), read + ")", sample.allNotes(len(found))}, nil
}

// spread picks up to n files evenly, the first and the last among them.
func spread(files []vfs.Info, n int) []vfs.Info {
	picked := make([]vfs.Info, min(n, len(files)))
	for i := range picked {
		picked[i] = files[i*(len(files)-1)/max(len(picked)-1, 1)]
	}
	return picked
}

// addFolders adds the columns that every file has a folder for, and does not hold itself.
func addFolders(row *infer.Type, files []vfs.Info) {
	sampler := infer.NewSampler(&option.Set{TimeZone: time.UTC})
	for _, first := range column.Folders(files[0].Path) {
		var values []column.Folder
		for _, file := range files {
			if folder, ok := column.FolderOf(file.Path, column.Column{Name: first.Name}); ok {
				values = append(values, folder)
			}
		}
		if len(values) == len(files) && !row.Has(first.Name) {
			for _, value := range values {
				sampler.AddFolder(row.Field(first.Name), value)
			}
		}
	}
}

// dataName is the last part of a path that is a name, as an exported identifier. It is empty if there is none.
func dataName(written string) string {
	for written = splitCommas(written)[0]; written != "." && written != "/"; written = path.Dir(written) {
		base, _, _ := strings.Cut(path.Base(written), ".")
		if base != "" && !isPattern(base) && !strings.Contains(base, "=") && !strings.HasPrefix(base, "part-") {
			return infer.Identifier(base, "File")
		}
	}
	return ""
}
