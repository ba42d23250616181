package tnstest

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"slices"
)

// The types of packet.
const (
	packetAccept = 2
	packetData   = 6
	packetMarker = 12
)

// The kinds of marker.
const (
	markerBreak = 1
	markerReset = 2
)

const (
	headerSize = 8
	// unitSize is the most that the two sides agree to put in a packet.
	unitSize = 32000
	// fullPacket is the most that the driver does put in one, so a shorter packet ends its request.
	fullPacket = unitSize - 64
)

var be = binary.BigEndian

// A stream is a client's connection, in packets.
type stream struct{ net.Conn }

func (s stream) receivePacket() (kind byte, body []byte, err error) {
	header := make([]byte, headerSize)
	if _, err := io.ReadFull(s, header); err != nil {
		return 0, nil, err
	}
	body = make([]byte, be.Uint16(header)-headerSize)
	_, err = io.ReadFull(s, body)
	return header[4], body, err
}

// receive returns the next request, passing over any marker.
func (s stream) receive() (*reader, error) {
	var request []byte
	for {
		kind, body, err := s.receivePacket()
		if err != nil {
			return nil, err
		}
		if kind != packetData {
			continue
		}
		data := body[2:] // after the flags
		request = append(request, data...)
		if len(data) < fullPacket {
			return &reader{request}, nil
		}
	}
}

func (s stream) sendPacket(kind byte, body []byte) error {
	header := append(be.AppendUint16(nil, uint16(headerSize+len(body))), 0, 0, kind, 0, 0, 0)
	_, err := s.Write(append(header, body...))
	return err
}

func (s stream) send(messages ...[]byte) error {
	for part := range slices.Chunk(slices.Concat(messages...), fullPacket) {
		if err := s.sendPacket(packetData, append([]byte{0, 0}, part...)); err != nil {
			return err
		}
	}
	return nil
}

// interrupt makes the client drop what it was reading: a break, the client's reset, and the server's.
func (s stream) interrupt() error {
	if err := s.sendPacket(packetMarker, []byte{1, 0, markerBreak}); err != nil {
		return err
	}
	if _, _, err := s.receivePacket(); err != nil {
		return err
	}
	return s.sendPacket(packetMarker, []byte{1, 0, markerReset})
}

// number encodes an integer as its length and its bytes. Zero is one zero byte.
func number(n int) []byte {
	digits := bytes.TrimLeft(be.AppendUint64(nil, uint64(max(n, -n))), "\x00")
	length := byte(len(digits))
	if n < 0 {
		length |= 0x80
	}
	return append([]byte{length}, digits...)
}

// zeros stands for count fields that are zero or empty.
func zeros(count int) []byte { return make([]byte, count) }

const maxShort, inChunks = 0xfc, 0xfe

// chunks encodes bytes with their length. Empty bytes are a null.
func chunks(data []byte) []byte {
	if len(data) <= maxShort {
		return append([]byte{byte(len(data))}, data...)
	}
	return slices.Concat([]byte{inChunks}, number(len(data)), data, number(0))
}

// counted is [chunks] for a field whose length also stands before it.
func counted(text string) []byte {
	if text == "" {
		return number(0)
	}
	return append(number(len(text)), chunks([]byte(text))...)
}

type reader struct{ rest []byte }

func (r *reader) take(count int) []byte {
	taken := r.rest[:count]
	r.rest = r.rest[count:]
	return taken
}

func (r *reader) byte() byte { return r.take(1)[0] }

func (r *reader) number() int {
	n := 0
	for _, digit := range r.take(int(r.byte())) {
		n = n<<8 | int(digit)
	}
	return n
}

func (r *reader) skipNumbers(count int) {
	for range count {
		r.number()
	}
}

func (r *reader) chunks() []byte {
	length := int(r.byte())
	if length != inChunks {
		return r.take(length)
	}
	var data []byte
	for size := r.number(); size > 0; size = r.number() {
		data = append(data, r.take(size)...)
	}
	return data
}

func (r *reader) counted() string {
	if r.number() == 0 {
		return ""
	}
	return string(r.chunks())
}
