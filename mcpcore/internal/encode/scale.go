package encode

// A Scale weighs text for a client that limits tokens as well as bytes. It is the number of bytes that the client
// keeps for each token. Text that has fewer weighs more than its length. The zero Scale counts bytes alone.
type Scale float64

// Weigh returns the room, in bytes, that text takes.
func (s Scale) Weigh(text []byte) int {
	if s == 0 {
		return len(text)
	}
	return max(len(text), int(float64(s)*float64(tokenHundredths(text))/100)+1)
}

// A byteClass groups the bytes that a model's tokenizer tends to keep together.
type byteClass int

const (
	punctuation byteClass = iota
	joiner                // a space or an underscore, which a word takes in with it
	digit
	vowel
	consonant
	capital
	nonASCII
)

func classOf(b byte) byteClass {
	switch {
	case b >= 0x80:
		return nonASCII
	case b == ' ', b == '_':
		return joiner
	case '0' <= b && b <= '9':
		return digit
	case b == 'a', b == 'e', b == 'i', b == 'o', b == 'u':
		return vowel
	case 'a' <= b && b <= 'z':
		return consonant
	case 'A' <= b && b <= 'Z':
		return capital
	default:
		return punctuation
	}
}

// tokenHundredths estimates the tokens of text from above, in hundredths. No tokenizer is linked: each
// client has its own. Words come out dearer than they are, so that digests and rare scripts do not come out cheaper.
func tokenHundredths(text []byte) (sum int) {
	previous := nonASCII
	for _, b := range text {
		class := classOf(b)
		sum += costAfter(previous, class)
		previous = class
	}
	return sum
}

func costAfter(previous, class byteClass) int {
	small := class == vowel || class == consonant
	switch {
	case class == nonASCII:
		return 85
	case class == consonant && previous == consonant:
		return 75
	case small && (previous == vowel || previous == consonant || previous == joiner):
		return 20
	case small && previous == capital:
		return 40
	case class != previous:
		return 100
	case class == digit:
		return 34
	default:
		return 65
	}
}
