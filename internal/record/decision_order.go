package record

import (
	"cmp"
	"slices"
)

// Order says which of a bundle's decisions each signer had seen. It rests on
// signed fields, so no copy or renaming of files changes it.
//
//	A---B---D     B and C were made at once: each follows A, and neither saw the other.
//	 \     /      D follows both, and so saw all three.
//	  `-C-'
type Order struct {
	// Places has one entry for each decision, in the bundle's order.
	Places []Place
	// after maps a decision's hash to the hashes of those that it directly follows.
	after map[Digest][]Digest
}

// Place is where one decision stands.
type Place struct {
	Hash Digest
	// Depth is more than that of every decision that its signer saw.
	Depth int
	// Adrift marks a decision that names one before it which is not there.
	Adrift bool
}

// OrderOf works out the order of decisions, which are sorted by file name.
func OrderOf(decisions []*Decision) Order {
	o := Order{Places: make([]Place, len(decisions)), after: map[Digest][]Digest{}}
	for i, d := range decisions {
		o.Places[i].Hash = d.Hash()
		o.after[o.Places[i].Hash] = d.After
	}
	depths := o.placeChain(decisions)
	for i, d := range decisions {
		if d.Format == FirstFormat {
			continue
		}
		place := &o.Places[i]
		place.Depth = o.depth(place.Hash, depths)
		place.Adrift = slices.ContainsFunc(d.After, func(hash Digest) bool {
			_, present := o.after[hash]
			return !present
		})
	}
	return o
}

// placeChain places the decisions of format 1, and returns their depths. Each
// names the chain of all such files before it. After one that is adrift the
// chain covers both, so that no copy can bring an earlier value back.
func (o Order) placeChain(decisions []*Decision) map[Digest]int {
	var (
		chain  Digest
		latest []Digest
	)
	depths := map[Digest]int{}
	for i, d := range decisions {
		if d.Format != FirstFormat {
			continue
		}
		place := &o.Places[i]
		place.Depth, place.Adrift = i+1, d.Previous != chain
		depths[place.Hash] = place.Depth
		if place.Adrift {
			chain = NewFields("chain").Add(string(chain), string(place.Hash)).Digest()
			latest = append(latest, place.Hash)
			continue
		}
		o.after[place.Hash] = latest
		chain, latest = place.Hash, []Digest{place.Hash}
	}
	return depths
}

// depth returns a decision's depth, and adds it to those that are known.
func (o Order) depth(hash Digest, known map[Digest]int) int {
	if known[hash] == 0 {
		deepest := 0
		for _, earlier := range o.after[hash] {
			deepest = max(deepest, o.depth(earlier, known))
		}
		known[hash] = deepest + 1
	}
	return known[hash]
}

// SeenBy returns the hashes of the decisions that came before one, directly or not.
func (o Order) SeenBy(hash Digest) map[Digest]bool {
	seen := map[Digest]bool{}
	for queue := slices.Clone(o.after[hash]); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, o.after[queue[0]]...)
		}
	}
	return seen
}

// Latest returns the After of a decision that is made now.
func (o Order) Latest() []Digest {
	followed := map[Digest]bool{}
	for _, earlier := range o.after {
		for _, hash := range earlier {
			followed[hash] = true
		}
	}
	var latest []Digest
	for hash := range o.after {
		if !followed[hash] {
			latest = append(latest, hash)
		}
	}
	slices.SortFunc(latest, cmp.Compare)
	return latest
}
