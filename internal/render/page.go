package render

import (
	"bytes"
	"fmt"
	"strings"
)

// page builds a Markdown file from blocks, with one blank line between them.
type page struct{ bytes.Buffer }

// block adds a block, unless it is empty.
func (p *page) block(text string) {
	if text == "" {
		return
	}
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	p.WriteString(text)
	p.WriteByte('\n')
}

func (p *page) blockf(format string, args ...any) { p.block(fmt.Sprintf(format, args...)) }

// list adds a list, or the text otherwise when there are no items.
func (p *page) list(items []string, otherwise string) {
	if len(items) == 0 {
		p.block(otherwise)
		return
	}
	p.block("- " + strings.Join(items, "\n- "))
}

// quote adds quoted text under a label: on the label's line if it has only one.
func (p *page) quote(label, text string) {
	block := MarkdownBlock(text)
	if strings.Contains(block, "\n") {
		p.blockf("**%s:**\n\n%s", label, block)
	} else if block != "" {
		p.blockf("**%s:** %s", label, Markdown(text))
	}
}
