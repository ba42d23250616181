package undo

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// A stored record is a line that names the format, the header as a line of JSON, the steps, and a CRC-32 of all that.
// A step is the number of its changes and then each change: its table's number, and its two rows, each after its
// length.
// Those numbers are unsigned varints.
const (
	formatName = "any-db-mcp undo "
	formatLine = formatName + "1\n"
)

var (
	errDamaged     = errors.New("its record is damaged")
	errLaterFormat = errors.New("its record is in the format of a later version of the server")
)

func (r *Record) encode(w io.Writer) error {
	header, err := json.Marshal(r.Header)
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	out := bufio.NewWriterSize(io.MultiWriter(w, sum), 64<<10)
	// A failure to write stays with the buffer until it is flushed.
	_, _ = fmt.Fprintf(out, "%s%s\n", formatLine, header)
	number := func(n int) { _, _ = out.Write(binary.AppendUvarint(out.AvailableBuffer(), uint64(n))) }
	for _, step := range r.Steps {
		number(len(step))
		for _, change := range step {
			number(change.Table)
			for _, row := range []Row{change.Before, change.After} {
				number(len(row))
				_, _ = out.WriteString(string(row))
			}
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err = w.Write(sum.Sum(nil))
	return err
}

// decodeHeader also returns the number of bytes that it took.
func decodeHeader(in io.Reader) (header Header, size int, err error) {
	lines := bufio.NewReader(in)
	format, _ := lines.ReadBytes('\n') // a line that ends early is found wanting below
	if string(format) != formatLine {
		if bytes.HasPrefix(format, []byte(formatName)) && bytes.HasSuffix(format, []byte("\n")) {
			return header, 0, errLaterFormat
		}
		return header, 0, errDamaged
	}
	line, err := lines.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &header) != nil {
		return header, 0, errDamaged
	}
	return header, len(format) + len(line), nil
}

func decode(data []byte) (*Record, error) {
	header, start, err := decodeHeader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	end := len(data) - crc32.Size
	if end < start || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil, errDamaged
	}
	record, in := &Record{Header: header}, decoder{rest: data[start:end]}
	for len(in.rest) > 0 && !in.failed {
		step := make([]Change, in.number(len(in.rest)))
		for i := range step {
			step[i] = Change{Table: in.number(len(header.Tables) - 1), Before: in.row(), After: in.row()}
			if in.failed || !header.Tables[step[i].Table].holds(step[i]) {
				return nil, errDamaged
			}
		}
		record.Steps = append(record.Steps, step)
	}
	if in.failed {
		return nil, errDamaged
	}
	return record, nil
}

func (s Shape) holds(change Change) bool {
	misfits := func(row Row) bool { return row != "" && row.width() != len(s.Columns) }
	return (change.Before != "" || change.After != "") &&
		!slices.ContainsFunc([]Row{change.Before, change.After}, misfits)
}

// A decoder remembers a failure, and gives zero for what it could not read.
type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) number(most int) int {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 || most < 0 || n > uint64(most) {
		d.failed = true
		return 0
	}
	d.rest = d.rest[size:]
	return int(n)
}

func (d *decoder) row() Row {
	size := d.number(len(d.rest))
	if size > len(d.rest) {
		d.failed = true
		return ""
	}
	row := Row(d.rest[:size])
	d.rest = d.rest[size:]
	return row
}
