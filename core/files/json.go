package files

import (
	"io"
	"reflect"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/jsonl"
	"github.com/ferro/ferro/core/files/option"
)

var (
	jsonReadOptions = []string{"multiLine", "encoding", "mode", "dateFormat", "timestampFormat", "timeZone"}
	jsonSaveOptions = []string{
		"mode", "compression", "partitionBy", "encoding", "dateFormat", "timestampFormat", "timeZone",
	}
)

func jsonRecords(elem reflect.Type, options *option.Set) (recordOpener, error) {
	return func(piece *openPiece) (recordReader, error) {
		return jsonl.NewReader(elem, options, piece.Source, piece.start, piece.end)
	}, jsonl.Check(elem, options)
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
