package compare

import "testing"

func TestWithStandIns(t *testing.T) {
	tests := []struct {
		name, text, want string
		hidden           bool
	}{
		{"plain text, tabs and line ends", "a\tb\r\nü\n", "a\tb\r\nü\n", false},
		{"an override", "a\u202Eb\n", "a<U+202E>b\n", true},
		{"an escape sequence", "\x1b[8msecret", "<U+001B>[8msecret", true},
		{"a carriage return that overwrites", "bad\rgood\r", "bad<U+000D>good<U+000D>", true},
		{"another encoding", "caf\xe9\n", "caf\xe9\n", false},
		{"a stray byte hides nothing", "\xff\u200B\xff", "\xff<U+200B>\xff", true},
		{"text that looks like a stand-in", "<U+202E>", "<U+003C>U+202E>", false},
	}
	for _, tt := range tests {
		got, hidden := withStandIns([]byte(tt.text))
		if string(got) != tt.want || hidden != tt.hidden {
			t.Errorf("%s: got %q, %v; want %q, %v", tt.name, got, hidden, tt.want, tt.hidden)
		}
	}
}
