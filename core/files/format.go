package files

import (
	"bytes"
	"fmt"
	"io"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/parquet"
)

// Format is a way to read or save elements. Its value is the name of the function that reads it.
type Format string

// The formats, with what their batches hold. Text, CSV, JSON, Parquet and Object can also be saved.
const (
	Text         Format = "TextFile"         // string
	TextWithPath Format = "TextFileWithPath" // Pair[string, string]
	WholeText    Format = "WholeTextFiles"   // Pair[string, string]
	Binary       Format = "BinaryFiles"      // Pair[string, []byte]
	CSV          Format = "CSVFile"          // Elem
	JSON         Format = "JSONFile"         // Elem
	Parquet      Format = "ParquetFile"      // Elem
	Object       Format = "ObjectFile"       // Elem
	CSVRejects   Format = "CSVRejects"       // BadRecord, for each record that is no Elem
	JSONRejects  Format = "JSONRejects"      // BadRecord, for each record that is no Elem
)

// BadRecord has the layout of the API's type of that name.
type BadRecord struct {
	Path         string
	Line         int
	Text, Reason string
}

// A decoder reads one piece of a file.
type decoder interface {
	// Decode fills the front of dst and returns how many elements that took: 0 at the end.
	Decode(dst batch.Slice) (int, error)
}

// An encoder writes one file.
type encoder interface {
	Encode(elements batch.Slice) error
	// Close writes what is buffered, and leaves the underlying writer open.
	Close() error
}

// cutting says where a format's files may be cut.
type cutting int

const (
	anywhere     cutting = iota // into Spark's splits, unless compressed or encoded
	largeParts                  // likewise, but a small file stays whole
	growingParts                // likewise, and the parts of a large input are larger
	fewParts                    // likewise, with no upper size: each task numbers lines from the start of its file
	never                       // files are whole, and empty ones count
	ownTask                     // each file is one partition
)

// readFormat is how one Format is read.
type readFormat struct {
	options []string
	cutting cutting
	batchOf *batch.Type // nil for Elem
	// prepare checks the element type, and returns what opens each piece.
	prepare func(elem *batch.Type, options *option.Set) (opener, error)
}

type opener func(piece *openPiece) (decoder, error)

// saveFormat is how one Format is saved.
type saveFormat struct {
	operation    string
	extension    string
	options      []string
	compressions []string
	// prepare checks the element type, against the options.
	prepare func(elem *batch.Type, options *option.Set) (layout, error)
}

// layout is how one task writes its elements.
type layout struct {
	start  func(w io.Writer) (encoder, error)
	folder column.FolderNamer // nil without partitionBy

	selfCompressed bool
}

// empty returns the content of a file that has no rows, before compression and in UTF-8.
func (l layout) empty() ([]byte, error) {
	var content bytes.Buffer
	encoder, err := l.start(&content)
	if err == nil {
		err = encoder.Close()
	}
	return content.Bytes(), err
}

var textCompressions = []string{"none", "gzip", "zstd"}

func (f Format) reading() (readFormat, error) {
	switch f {
	case Text:
		return readFormat{[]string{"encoding"}, anywhere, batch.For[string](), always(openText)}, nil
	case TextWithPath:
		return readFormat{[]string{"encoding"}, anywhere, batch.For[pathAnd[string]](), always(openTextWithPath)}, nil
	case WholeText:
		return readFormat{[]string{"encoding"}, never, batch.For[pathAnd[string]](), always(openWholeText)}, nil
	case Binary:
		return readFormat{nil, never, batch.For[pathAnd[[]byte]](), always(openBinary)}, nil
	case CSV:
		return readFormat{csvReadOptions, growingParts, nil, recordFormat(csvRecords).accepted}, nil
	case CSVRejects:
		return readFormat{csvReadOptions, fewParts, batch.For[BadRecord](), recordFormat(csvRecords).rejected}, nil
	case JSON:
		return readFormat{jsonReadOptions, growingParts, nil, recordFormat(jsonRecords).accepted}, nil
	case JSONRejects:
		return readFormat{jsonReadOptions, fewParts, batch.For[BadRecord](), recordFormat(jsonRecords).rejected}, nil
	case Parquet:
		return readFormat{parquetReadOptions, largeParts, nil, prepareParquet}, nil
	case Object:
		return readFormat{nil, ownTask, nil, prepareObjects}, nil
	}
	return readFormat{}, fmt.Errorf("cannot read the format %q", f)
}

func (f Format) saving() (saveFormat, error) {
	switch f {
	case Text:
		return saveFormat{"SaveAsTextFile", "",
			[]string{"mode", "compression", "encoding"}, textCompressions, prepareTextSave}, nil
	case CSV:
		return saveFormat{"SaveAsCSV", ".csv", csvSaveOptions, textCompressions, prepareCSVSave}, nil
	case JSON:
		return saveFormat{"SaveAsJSON", ".json", jsonSaveOptions, textCompressions, prepareJSONSave}, nil
	case Parquet:
		return saveFormat{"SaveAsParquet", ".parquet", parquetSaveOptions, parquet.Compressions, prepareParquetSave}, nil
	case Object:
		return saveFormat{"SaveAsObjectFile", "", []string{"mode"}, nil, prepareObjectSave}, nil
	case workbook:
		return saveFormat{writeFile, ".xlsx", []string{"header", "mode", "timeZone"}, nil, prepareWorkbookSave}, nil
	}
	return saveFormat{}, fmt.Errorf("cannot save the format %q", f)
}

// always prepares a format whose element type is fixed.
func always(open opener) func(*batch.Type, *option.Set) (opener, error) {
	return func(*batch.Type, *option.Set) (opener, error) { return open, nil }
}

// ReadingMethods names the methods of an element's types that reading the format calls.
func (f Format) ReadingMethods() []string {
	switch f {
	case CSV, CSVRejects, Parquet:
		return []string{"UnmarshalText"}
	case JSON, JSONRejects:
		return []string{"UnmarshalJSON", "UnmarshalText"}
	}
	return nil
}

// SavingMethods names those that saving it calls.
func (f Format) SavingMethods() []string {
	switch f {
	case Text:
		return []string{"Format", "Error", "String"}
	case CSV, Parquet, workbook:
		return []string{"MarshalText"}
	case JSON:
		return []string{"MarshalJSON", "MarshalText"}
	}
	return nil
}
