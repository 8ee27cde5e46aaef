//go:build browser

package main

import (
	"fmt"
	"strings"
)

// keyCodes has the keys that a script can press by name.
var keyCodes = map[string]int{
	"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36,
	"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40,
}

// press presses a named key, or else types the text.
func (b *browser) press(key string) {
	send := func(key string, code, modifiers int, text string) {
		const event = `{"type": %q, "key": %q, "windowsVirtualKeyCode": %d, "modifiers": %d, "text": %q}`
		b.call("Input.dispatchKeyEvent", nil, event, "keyDown", key, code, modifiers, text)
		b.call("Input.dispatchKeyEvent", nil, event, "keyUp", key, code, modifiers, "")
	}
	name, modifiers := key, 0
	for prefix, bit := range map[string]int{"Ctrl+": 2, "Shift+": 8} {
		if rest, held := strings.CutPrefix(key, prefix); held {
			name, modifiers = rest, bit
		}
	}
	if code, named := keyCodes[name]; named {
		send(name, code, modifiers, map[string]string{"Enter": "\r"}[key])
		return
	}
	for _, c := range key {
		send(string(c), 0, 0, string(c))
	}
}

// settle scrolls to an element until it has stayed in one place for some frames. A scroll or a new
// size has more of a sheet drawn, which can move the element from under the pointer.
const settle = `(async () => {
	window.settled = false;
	for (let still = 0, last; still < 5; await new Promise(requestAnimationFrame)) {
		%[1]s.scrollIntoView({block: 'center'});
		const now = JSON.stringify(%[1]s.getBoundingClientRect()) + document.getElementsByTagName('*').length;
		[still, last] = [now === last ? still + 1 : 0, now];
	}
	window.settled = true;
})()`

// click scrolls to the first element that a selector matches, and clicks its middle.
func (b *browser) click(selector string) {
	element := fmt.Sprintf("all(%q)[0]", selector)
	b.await(element+"?.checkVisibility()", "true")
	b.eval(fmt.Sprintf(settle, element))
	b.await("window.settled", "true")
	at := b.eval("(r => `\"x\": ${r.x + r.width / 2}, \"y\": ${r.y + r.height / 2}`)(" +
		element + ".getBoundingClientRect())")
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", nil, `{"type": %q, %s, "button": "left", "clickCount": 1}`, kind, at)
	}
}
