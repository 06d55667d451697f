package files

import (
	"cmp"
	"context"

	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/vfs"
)

const (
	maxSplitSize = 32 << 20 // Spark's block size for local files
	splitSlack   = 1.1      // Spark lets the last piece of a file be this much larger
	minLargePart = 4 << 20
	manyFiles    = 64       // with more files than this, small ones share tasks
	openCost     = 64 << 10 // opening a file takes about as long as working through this many bytes
)

// Split is the input of one task.
type Split struct {
	Pieces []Piece
}

// Piece is a range of a file. It owns the records that start in (Start, End], and the first if Start is 0.
type Piece struct {
	File       vfs.Info
	Start, End int64
}

// Size is the number of stored bytes in the split.
func (s Split) Size() int64 {
	var size int64
	for _, piece := range s.Pieces {
		size += piece.End - piece.Start
	}
	return size
}

// Plan lists a declared input's files and cuts them into one split for each partition.
// Parallelism is the context's default parallelism.
func (s *System) Plan(ctx context.Context, in Input, parallelism int) ([]Split, error) {
	format, options, _, err := s.prepare(in)
	if err != nil {
		return nil, err
	}
	found, err := s.list(ctx, in.Dir, in.Path)
	if err != nil {
		return nil, err
	}
	var total int64
	for _, file := range found {
		total += file.Size
	}
	goal := total / int64(max(cmp.Or(in.MinPartitions, min(parallelism, 2)), 1))
	if format.cutting != anywhere && in.MinPartitions == 0 {
		goal = max(total/int64(max(parallelism, 1)), minLargePart)
	}
	size := max(goal, 1)
	if format.cutting != fewParts {
		size = min(size, maxSplitSize)
	}

	var pieces []Piece
	for _, file := range found {
		switch {
		case format.cutting == never || format.cutting == ownTask:
			pieces = append(pieces, Piece{file, 0, file.Size})
		case file.Size == 0 && !lines.Compressed(file.Path): // no archive is that short
		case options.Encoding != nil || options.MultiLine || lines.Compressed(file.Path):
			pieces = append(pieces, Piece{file, 0, file.Size})
		default:
			pieces = appendPieces(pieces, file, size)
		}
	}
	if len(found) <= manyFiles || format.cutting == ownTask {
		return pack(pieces, 0), nil
	}
	var cost int64
	for _, piece := range pieces {
		cost += piece.cost()
	}
	tasks := max(in.MinPartitions, 4*parallelism, 1)
	return pack(pieces, min(cost/int64(tasks), maxSplitSize)), nil
}

func appendPieces(pieces []Piece, file vfs.Info, size int64) []Piece {
	var start int64
	for ; float64(file.Size-start)/float64(size) > splitSlack; start += size {
		pieces = append(pieces, Piece{file, start, start + size})
	}
	return append(pieces, Piece{file, start, file.Size})
}

func (p Piece) cost() int64 {
	if lines.Compressed(p.File.Path) {
		return openCost + 4*p.File.Size
	}
	return openCost + p.End - p.Start
}

// pack groups neighbours while they cost no more than limit, which keeps the files' order.
func pack(pieces []Piece, limit int64) []Split {
	var splits []Split
	for len(pieces) > 0 {
		n, cost := 1, pieces[0].cost()
		for ; n < len(pieces) && cost+pieces[n].cost() <= limit; n++ {
			cost += pieces[n].cost()
		}
		splits = append(splits, Split{pieces[:n:n]})
		pieces = pieces[n:]
	}
	return splits
}
