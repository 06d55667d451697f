package files

import (
	"io"
	"reflect"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/jsonl"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
)

var (
	jsonReadOptions = []string{
		"multiLine", "encoding", "mode", "nullValue", "decimal", "dateFormat", "timestampFormat", "timeZone",
	}
	jsonSaveOptions = []string{
		"mode", "compression", "partitionBy", "encoding", "dateFormat", "timestampFormat", "timeZone",
		"partitionOverwriteMode",
	}
)

func jsonRecords(elem reflect.Type, options *option.Set) (recordOpener, error) {
	_, err := jsonl.NewParser(elem, options)
	return func(piece *openPiece) (_ recordReader, err error) {
		dialect := piece.dialect.JSON
		if dialect == nil {
			dialect, err = jsonl.Settle(piece.Source, elem, options, lines.NoEnd)
			if err != nil {
				return nil, err
			}
		}
		return jsonl.NewReader(elem, options, piece.Source, dialect, piece.start, piece.end, piece.scan.Mask(elem))
	}, err
}

func prepareJSONSave(elem reflect.Type, options *option.Set) (layout, error) {
	columns, err := column.Saving.Columns(elem, "json")
	if err != nil && (len(options.PartitionBy) > 0 || !column.Saving.IsJSON(elem)) {
		return layout{}, err
	}
	columns, folder, err := column.Partition(columns, options)
	if err != nil {
		return layout{}, err
	}
	start := func(w io.Writer) (encoder, error) {
		writer, err := jsonl.NewWriter(w, elem, columns, options)
		return recordEncoder{writer, elem.Size()}, err
	}
	_, err = start(io.Discard)
	return layout{start: start, folder: folder}, err
}
