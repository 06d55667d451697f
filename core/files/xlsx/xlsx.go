// Package xlsx writes a workbook of one sheet.
//
// Tasks turn elements into the sheet's XML in parallel (RowWriter), and the driver numbers those rows and zips them
// (Write). A workbook library would take every cell through the driver, and add to each start of ferro.
//
// A cell is a number, a date or a bool only if a spreadsheet can hold the value exactly.
// Anything else is text, and text is never a formula.
package xlsx

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"
	"unicode/utf8"
)

// The limits of a sheet in Excel.
const (
	MaxRows    = 1 << 20 // the header included
	maxColumns = 1 << 14
	maxText    = 1<<15 - 1 // UTF-16 units in a cell
)

// ErrTooManyRows is the refusal to write more than MaxRows.
var ErrTooManyRows = errors.New("a workbook holds at most 1,048,576 rows, its header included; " +
	"write a .csv or .parquet file instead")

// The indexes of the formats in styles.
const (
	dateStyle   = 1
	timeStyle   = 2
	headerStyle = 3
)

const (
	declaration   = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	schemas       = "http://schemas.openxmlformats.org/"
	spreadsheetNS = `xmlns="` + schemas + `spreadsheetml/2006/main"`
	relationships = `<Relationships xmlns="` + schemas + `package/2006/relationships">`
	relation      = schemas + "officeDocument/2006/relationships"
	contentType   = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	styles = `<styleSheet ` + spreadsheetNS + `>` +
		`<numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>` +
		`<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/></numFmts>` +
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>` +
		`<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill>` +
		`<fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="4"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
		`<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
		`<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`

	frozenHeader = `<sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`
)

// fixedParts are the files that every workbook has beside its sheet.
var fixedParts = [...]struct{ name, content string }{
	{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + contentType + `sheet.main+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + contentType + `worksheet+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + contentType + `styles+xml"/></Types>`},
	{"_rels/.rels", relationships +
		`<Relationship Id="rId1" Type="` + relation + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
	{"xl/workbook.xml", `<workbook ` + spreadsheetNS + ` xmlns:r="` + relation + `">` +
		`<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
	{"xl/_rels/workbook.xml.rels", relationships +
		`<Relationship Id="rId1" Type="` + relation + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + relation + `/styles" Target="styles.xml"/></Relationships>`},
	{"xl/styles.xml", styles},
}

// Write writes a workbook. Rows is what RowWriters of the sheet have written, count rows in all.
func (s *Sheet) Write(out io.Writer, rows io.Reader, count int64) error {
	if s.header {
		rows, count = io.MultiReader(bytes.NewReader(s.headerRow()), rows), count+1
	}
	if count > MaxRows {
		return ErrTooManyRows
	}
	archive := zip.NewWriter(out)
	for _, part := range fixedParts {
		w, err := create(archive, part.name)
		if err == nil {
			_, err = io.WriteString(w, declaration+part.content)
		}
		if err != nil {
			return err
		}
	}
	w, err := create(archive, "xl/worksheets/sheet1.xml")
	if err != nil {
		return err
	}
	if err := s.writeSheet(bufio.NewWriterSize(w, 64<<10), bufio.NewReaderSize(rows, 64<<10), count); err != nil {
		return err
	}
	return archive.Close()
}

// create gives every file the earliest time that a zip can hold, so that the same rows give the same bytes.
func create(archive *zip.Writer, name string) (io.Writer, error) {
	modified := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
	return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified})
}

// writeSheet leaves errors to out, which keeps the first for Flush.
func (s *Sheet) writeSheet(out *bufio.Writer, rows *bufio.Reader, count int64) error {
	fmt.Fprint(out, declaration, `<worksheet `, spreadsheetNS, `>`)
	fmt.Fprintf(out, `<dimension ref="A1:%s%d"/>`, s.cells[len(s.cells)-1].letters, max(count, 1))
	if s.header {
		fmt.Fprint(out, frozenHeader)
	}
	fmt.Fprint(out, "<cols>")
	for i, c := range s.cells {
		width := min(max(c.width, utf8.RuneCountInString(c.Name)+2), 60)
		fmt.Fprintf(out, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
	}
	fmt.Fprint(out, "</cols><sheetData>")
	for number := range count {
		row, err := rows.ReadBytes('\n')
		if err != nil {
			return err
		}
		_, _ = out.Write(bytes.ReplaceAll(row, []byte(rowNumber), strconv.AppendInt(nil, number+1, 10)))
	}
	fmt.Fprint(out, "</sheetData></worksheet>")
	return out.Flush()
}
