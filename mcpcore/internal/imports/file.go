package imports

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"hash/maphash"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

const blockBytes = 256 << 10

// A File can be read several times, by one goroutine at a time. Every reading gives the same bytes as the first,
// or fails before it gives another, so what was checked is what is used.
type File struct {
	// Name is the path inside the folder, or empty for text that came in a call.
	Name string
	Size int64
	// Exported says that it is in the folder that only saveAs writes to.
	Exported bool

	content io.ReaderAt
	closer  io.Closer
	// sums has an entry for each block that has been read. The seed is secret, so no other block can be made to match.
	sums   []uint64
	seed   maphash.Seed
	digest hash.Hash
}

func newFile(name string, content io.ReaderAt, size int64, closer io.Closer) *File {
	return &File{Name: name, Size: size, content: content, closer: closer, seed: maphash.MakeSeed(),
		digest: sha256.New()}
}

// FromText returns a file with this content.
func FromText(text string) *File {
	content := strings.NewReader(text)
	return newFile("", content, content.Size(), io.NopCloser(content))
}

// Close ends all readings.
func (f *File) Close() error { return f.closer.Close() }

// Bytes starts a reading of the file as it is stored, which fails once ctx has ended.
func (f *File) Bytes(ctx context.Context) io.Reader { return &reading{file: f, ended: ctx.Err} }

// Text starts a reading without any byte-order mark, in which UTF-16 that has one becomes UTF-8.
func (f *File) Text(ctx context.Context) io.Reader { return f.Decoded(ctx, transform.Nop) }

// Decoded is [File.Text] for a file that, unless it has a byte-order mark, needs this decoder.
func (f *File) Decoded(ctx context.Context, decoder transform.Transformer) io.Reader {
	return transform.NewReader(f.Bytes(ctx), unicode.BOMOverride(decoder))
}

// SHA256 returns the digest of the stored bytes, and reads whatever no reading has reached.
func (f *File) SHA256(ctx context.Context) (string, error) {
	if _, err := io.Copy(io.Discard, &reading{file: f, ended: ctx.Err, next: len(f.sums)}); err != nil {
		return "", err
	}
	return hex.EncodeToString(f.digest.Sum(nil)), nil
}

type reading struct {
	file  *File
	ended func() error
	// next is the block after the one of which unread is the rest.
	next           int
	buffer, unread []byte
}

func (r *reading) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		if err := r.readBlock(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *reading) readBlock() error {
	f := r.file
	start := int64(r.next) * blockBytes
	if start >= f.Size {
		return io.EOF
	}
	if err := r.ended(); err != nil {
		return engine.ContextError(err)
	}
	if r.buffer == nil {
		r.buffer = make([]byte, min(blockBytes, f.Size))
	}
	block := r.buffer[:min(blockBytes, f.Size-start)]
	n, _ := f.content.ReadAt(block, start) // Any failure shows in the count.
	sum := maphash.Bytes(f.seed, block)
	if n < len(block) || r.next < len(f.sums) && f.sums[r.next] != sum {
		return engine.Errorf(engine.CodeInvalidArgument, "%q changed while it was in use, or can no longer be read.",
			f.Name).
			WithHint("Wait until it is complete, and leave it alone during the call.")
	}
	if r.next == len(f.sums) {
		f.sums = append(f.sums, sum)
		f.digest.Write(block)
	}
	r.next++
	r.unread = block
	return nil
}
