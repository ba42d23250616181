package encode

import "fmt"

const (
	// maxNotices is how many notices a statement shows.
	maxNotices = 20
	// maxNoticeBytes bounds one notice, and minNoticeBytes is the least that is worth showing of one.
	maxNoticeBytes = 2000
	minNoticeBytes = 48
	// noticeCountBytes is room for the item that counts the notices left out.
	noticeCountBytes = len(`"…[+1000000000 more notices]"`)
)

// Notices keeps the first notices of a statement, and counts the rest.
type Notices struct {
	// Kept are the notices to show, and Omitted is the number of the others.
	Kept    []string
	Omitted int
}

// Full reports whether a further notice would only be counted.
func (n *Notices) Full() bool { return n.Omitted > 0 || len(n.Kept) == maxNotices }

// Add keeps a notice, or its start, if room allows.
func (n *Notices) Add(text string, room *Budget) {
	if !n.Full() && room.Left >= minNoticeBytes {
		text = ClipEncoded(text, min(maxNoticeBytes, room.Left-len(",")))
		if room.Admit(text) {
			n.Kept = append(n.Kept, text)
			return
		}
	}
	n.Omitted++
}

// List returns the notices that fit in maxBytes, and then an item that counts the others. It is nil if there are none.
func (n *Notices) List(maxBytes int) []string {
	if len(n.Kept)+n.Omitted == 0 {
		return nil
	}
	list := Take(&Budget{Left: maxBytes - noticeCountBytes}, n.Kept)
	omitted := n.Omitted + len(n.Kept) - len(list)
	if omitted > 0 {
		list = append(list, fmt.Sprintf("…[+%d more notices]", omitted))
	}
	return list
}
