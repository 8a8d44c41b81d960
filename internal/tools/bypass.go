package tools

import (
	"bytes"
	"crypto/rand"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// bypass takes one result past mcp-go, which would check and copy both of its forms
// three times over. mcp-go gets a stand-in, and the result goes into the finished reply.
type bypass struct {
	// mark stands for the text, and within a list for the structure. It is
	// random, so no request's id can be taken for it.
	mark   string
	object []byte
}

// standIn takes a result of textAndStructure. A nil bypass leaves it as it is.
func (b *bypass) standIn(result *mcp.CallToolResult) *mcp.CallToolResult {
	if b == nil || result == nil {
		return result
	}
	b.mark, b.object = rand.Text(), result.RawStructuredContent
	result.Content, result.RawStructuredContent = []mcp.Content{mcp.NewTextContent(b.mark)}, []byte(`["`+b.mark+`"]`)
	return result
}

// fillIn puts the result, if there was one, in place of its stand-in.
func (b *bypass) fillIn(reply *bytes.Buffer) {
	if b.mark == "" {
		return
	}
	text, _ := jsontext.AppendQuote(make([]byte, 0, len(b.object)*5/4), b.object) // it mends what it calls an error
	whole := bytes.Replace(reply.Bytes(), []byte(`["`+b.mark+`"]`), b.object, 1)
	*reply = *bytes.NewBuffer(bytes.Replace(whole, []byte(`"`+b.mark+`"`), text, 1))
}
