package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/vfs"
)

// WriteFile writes one file in two steps. Tasks encode their partitions in parallel, as in any save, but into fragments
// on the driver's disk that have no compression. The driver then streams the fragments into the file.

// StandardOutput is the path that stands for the driver's standard output.
const StandardOutput = "-"

const writeFile = "WriteFile"

// FileOutput is a call of WriteFile.
type FileOutput struct {
	Path    string
	Options []string
	Elem    *batch.Type
}

// FileJob is a WriteFile that has begun. Its Job is for the tasks, and for Abort.
type FileJob struct {
	Job
	whole  oneFile
	target string // absolute, or StandardOutput
}

// oneFile is how the file itself is written.
type oneFile struct {
	kind    fileKind
	elem    *batch.Type
	options *option.Set
	given   []string // what the options were parsed from
	layout  layout
}

// fileKind is what an extension, or the option format, stands for.
type fileKind struct {
	name   string
	format Format
	join   joiner
}

func fileKinds() []fileKind {
	return []fileKind{
		{"csv", CSV, joinCSV}, {"tsv", CSV, joinCSV}, {"json", JSON, joinJSONArray}, {"jsonl", JSON, joinLines},
		{"parquet", Parquet, joinParquet}, {"txt", Text, joinLines}, {"xlsx", workbook, joinWorkbook},
	}
}

// kind returns the kind of the file, and the compression that its name asks for.
func (out FileOutput) kind() (_ fileKind, compression string, _ error) {
	name := strings.ToLower(path.Base(out.Path))
	compression = map[string]string{".gz": "gzip", ".zst": "zstd"}[path.Ext(name)]
	if compression != "" {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	name = strings.TrimPrefix(path.Ext(name), ".")
	if out.Path == StandardOutput {
		name = "csv"
	}
	problem := fmt.Sprintf("the name %q does not say which format to write; end it in .csv, .tsv, .json, .jsonl, "+
		`.parquet, .txt or .xlsx, or give an option such as "format=csv"`, Shown(out.Path))
	for _, text := range out.Options {
		if key, value, _ := strings.Cut(text, "="); strings.EqualFold(strings.TrimSpace(key), "format") {
			name = strings.ToLower(value)
			problem = fmt.Sprintf("option %q: want csv, tsv, json, jsonl, parquet, txt or xlsx", text)
		}
	}
	name = cmp.Or(map[string]string{"ndjson": "jsonl", "text": "txt"}[name], name)
	for _, kind := range fileKinds() {
		if kind.name == name {
			return kind, compression, nil
		}
	}
	return fileKind{}, "", errors.New(writeFile + ": " + problem)
}

// Format returns the format that tasks encode the elements in.
func (out FileOutput) Format() (Format, error) {
	kind, _, err := out.kind()
	return kind.format, err
}

// Check reports a wrong name, option or element type. It does no I/O.
func (out FileOutput) Check() error {
	_, err := out.prepare()
	return err
}

func (out FileOutput) prepare() (whole oneFile, err error) {
	var compression string
	whole.elem = out.Elem
	whole.kind, compression, err = out.kind()
	if err != nil {
		return whole, err
	}
	format, _ := whole.kind.format.saving() // each kind has a format that can be saved
	if whole.kind.name == "tsv" {
		whole.given = []string{"sep=\t"}
	}
	whole.given = append(whole.given, out.Options...)
	rules := option.Rules{
		Operation: writeFile, Saving: true, Keys: fileOptions(format.options), Compressions: format.compressions,
	}
	whole.options, err = option.Parse(rules, whole.given)
	if err != nil {
		return whole, err
	}
	whole.layout, err = format.prepare(out.Elem, whole.options)
	if err == nil {
		err = whole.settle(out.Path, compression)
	}
	if err != nil {
		return whole, fmt.Errorf("%s: %w", writeFile, err)
	}
	return whole, nil
}

// settle takes the compression from the file's name, and refuses what only a folder can do.
func (w oneFile) settle(name, compression string) error {
	given := strings.TrimPrefix(w.options.Compression, "none")
	switch {
	case w.options.SaveMode == "append":
		return errors.New(`one file cannot be appended to; give "mode=overwrite", or append to a folder with SaveAsCSV`)
	case w.layout.selfCompressed && compression != "":
		return fmt.Errorf("a .%s file compresses itself; leave %s off the name", w.kind.name, path.Ext(name))
	case w.layout.selfCompressed || name == StandardOutput:
	case w.options.Given("compression") && given != compression:
		return fmt.Errorf("the name %q does not go with compression=%s; the name says which, with .gz or .zst at its end",
			Shown(name), w.options.Compression)
	default:
		w.options.Compression = compression
	}
	return nil
}

// fileOptions turns the keys of a save's options into those of WriteFile.
func fileOptions(keys []string) []string {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return strings.HasPrefix(key, "partition") })
	return append(keys, "format")
}

// FileOptions lists the keys of the options that WriteFile takes for some format.
func FileOptions() []string { return fileOptions(CSV.SaveOptions()) }

// fragmentOptions returns the options for tasks. The last of a key wins.
func (w oneFile) fragmentOptions() []string {
	options := slices.DeleteFunc(slices.Clone(w.given), func(text string) bool {
		key, _, _ := strings.Cut(text, "=")
		return strings.EqualFold(strings.TrimSpace(key), "format")
	})
	if !w.layout.selfCompressed {
		options = append(options, "compression=none")
	}
	if w.options.Encoding != nil {
		options = append(options, "encoding=UTF-8")
	}
	return options
}

// BeginFile starts a WriteFile before any task runs. The job must end with CommitFile or Abort.
func (s *System) BeginFile(ctx context.Context, out FileOutput) (job FileJob, err error) {
	job.whole, err = out.prepare()
	if err != nil {
		return job, err
	}
	job.Output = Output{
		Format: job.whole.kind.format, Path: out.Path, Options: job.whole.fragmentOptions(), Elem: out.Elem,
	}
	job.target = StandardOutput
	fragments := vfs.Save{Dir: s.settings.ScratchDir, Mode: vfs.Scratch}
	if out.Path != StandardOutput {
		job.target, err = s.checkFile(ctx, out.Path, job.whole.options)
		if err != nil {
			return job, err
		}
		if filepath.IsAbs(job.target) { // where the file is to fit, its fragments do
			fragments.Dir = filepath.Dir(job.target)
		}
	}
	job.Save, err = s.stage(ctx, vfs.Local{}, fragments)
	return job, err
}

func fileMode(options *option.Set) vfs.Mode {
	if options.SaveMode == "overwrite" {
		return vfs.ReplaceFile
	}
	return vfs.NewFile
}

// checkFile returns the absolute path of a file that may be written. A link is followed, and stays.
func (s *System) checkFile(ctx context.Context, written string, options *option.Set) (string, error) {
	target, store, err := s.target(written)
	if err != nil {
		return "", fmt.Errorf("%s: %w", writeFile, err)
	}
	info, err := store.Stat(ctx, target)
	exists := err == nil
	switch {
	case !exists && !errors.Is(err, fs.ErrNotExist):
		return "", err
	case info.Dir:
		return "", fmt.Errorf("%s: %s is a folder; give the name of a file", writeFile, target)
	case exists && options.SaveMode == "ignore", s.Skips(writeFile, target, fileMode(options), exists):
		return "", ErrSkipped
	case exists && fileMode(options) == vfs.NewFile:
		return "", vfs.FileExistsError(target)
	}
	if resolved, err := filepath.EvalSymlinks(target); err == nil && filepath.IsAbs(target) {
		target = resolved
	}
	return target, nil
}

// CommitFile writes the file from the parts, which are one attempt's for each partition, and ends the job.
func (s *System) CommitFile(ctx context.Context, job FileJob, parts []Part, stdout io.Writer) error {
	defer func() { _ = s.unstage(ctx, job.Save, nil) }() // the next save to that folder removes what remains
	fragments := &fragments{save: job.Save, parts: parts}
	defer fragments.close()
	if job.target == StandardOutput {
		return job.whole.write(ctx, stdout, fragments)
	}
	store, err := s.store(job.target)
	if err != nil {
		return err
	}
	slash := strings.LastIndexByte(job.target, '/')
	save, err := s.stage(ctx, store, vfs.Save{Dir: job.target[:max(slash, 1)], Mode: fileMode(job.whole.options)})
	if err != nil {
		return err
	}
	defer func() { _ = s.unstage(ctx, save, nil) }()
	draft, err := store.Create(ctx, save, job.target[slash+1:])
	if err != nil {
		return err
	}
	var staged vfs.Staged
	err = job.whole.write(ctx, draft, fragments)
	if err == nil {
		staged, err = draft.Finish()
	}
	err = cmp.Or(context.Cause(ctx), err)
	if err != nil {
		draft.Abandon()
		return fmt.Errorf("cannot write %s: %w", job.target, err)
	}
	return store.PublishFile(context.WithoutCancel(ctx), save, staged)
}

// FileAdvice returns a warning if a save that writes a folder was given what looks like the name of a file.
func (job Job) FileAdvice() string {
	// Spark's users often call a folder x.parquet on purpose.
	format, err := FileOutput{Path: job.Save.Dir}.Format()
	if err != nil || format == Parquet || job.Save.Mode != vfs.Refuse && job.Save.Mode != vfs.Replace {
		return ""
	}
	return fmt.Sprintf("%s is a folder of part files; for one file, use WriteFile(%q)", job.Save.Dir, job.Path)
}
