package apple

import (
	"io"
	"io/fs"
)

// Ahead holds enough to keep unpacking while a batch is being saved.
const aheadChunks, aheadChunkBytes = 32, 256 << 10

// Ahead reads on another goroutine, so that an export is unpacked on one core
// while it is parsed and saved on another. Its own methods are for one goroutine.
type Ahead struct {
	full       chan chunk
	spare      chan []byte
	stop, done chan struct{}

	current chunk
	used    int
}

type chunk struct {
	data     []byte
	progress float64
	err      error
	// panicked is what the reader panicked with, for the caller to recover.
	panicked any
}

// ReadAhead starts reading r. Until Close returns, nothing else may use r or
// call progress, which tells how far r has come and may be nil.
func ReadAhead(r io.Reader, progress func() float64) *Ahead {
	a := &Ahead{full: make(chan chunk, aheadChunks), spare: make(chan []byte, aheadChunks+2), stop: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(a.done)
		for {
			var buf []byte
			select {
			case buf = <-a.spare:
			default:
				buf = make([]byte, aheadChunkBytes)
			}
			next := readChunk(r, buf, progress)
			select {
			case a.full <- next:
				if next.err != nil {
					return
				}
			case <-a.stop:
				return
			}
		}
	}()
	return a
}

func readChunk(r io.Reader, buf []byte, progress func() float64) (c chunk) {
	defer func() {
		if c.panicked = recover(); c.panicked != nil {
			c.err = io.ErrUnexpectedEOF
		}
	}()
	c.data, c.err = readOn(r, buf[:0])
	if progress != nil {
		c.progress = progress()
	}
	return c
}

// readOn fills the spare room of buf. Unlike io.ReadFull, it keeps the end of
// r apart from r's own io.ErrUnexpectedEOF.
func readOn(r io.Reader, buf []byte) (_ []byte, err error) {
	for idle := 0; len(buf) < cap(buf) && err == nil; {
		var n int
		n, err = r.Read(buf[len(buf):cap(buf)])
		buf = buf[:len(buf)+n]
		if idle++; n > 0 {
			idle = 0
		} else if idle == 100 && err == nil {
			err = io.ErrNoProgress
		}
	}
	return buf, err
}

func (a *Ahead) Read(p []byte) (int, error) {
	for a.used == len(a.current.data) {
		if a.current.err != nil {
			return 0, a.current.err
		}
		if a.current.data != nil {
			a.spare <- a.current.data
		}
		if a.current, a.used = <-a.full, 0; a.current.panicked != nil {
			panic(a.current.panicked)
		}
	}
	n := copy(p, a.current.data[a.used:])
	a.used += n
	return n, nil
}

// Progress is what progress said when the bytes that Read gave last were read.
func (a *Ahead) Progress() float64 { return a.current.progress }

// Close stops the reading and waits for it. It may be called again.
func (a *Ahead) Close() {
	select {
	case <-a.stop:
		return
	default:
		close(a.stop)
	}
	<-a.done
	a.current, a.used = chunk{progress: a.current.progress, err: fs.ErrClosed}, 0
}
