package act

import "math"

// minSimilarity is the least mean cosine between the texts of two groups that are merged.
const minSimilarity = 0.2

// cluster puts texts that say much the same into groups, and returns each as indexes into texts.
// It keeps the texts in texts[:apart] apart from each other.
//
// It is average-link clustering over each text's nearest neighbours. The closest pairs come
// first, and two groups merge only if their texts are alike on average, so one text that
// touches two subjects does not chain them together.
func cluster(texts []string, apart int) [][]int {
	vectors, terms := vectorsOf(texts)
	groupOf := make([]*group, len(texts))
	for i := range texts {
		groupOf[i] = &group{texts: []int{i}, apart: i < apart}
	}
	// A pair that was refused is weighed again only once it has grown.
	type pair struct {
		a, b *group
		size int
	}
	refused := map[pair]bool{}
	for _, l := range linksOf(vectors, terms) {
		large, small := groupOf[l.a], groupOf[l.b]
		if len(large.texts) < len(small.texts) {
			large, small = small, large
		}
		both := pair{large, small, len(large.texts) + len(small.texts)}
		if large == small || large.apart && small.apart || refused[both] {
			continue
		}
		large.begin(vectors)
		small.begin(vectors)
		dot := large.dot(small)
		if cosine(dot) < minSimilarity*float64(len(large.texts)*len(small.texts)) {
			refused[both] = true
			continue
		}
		large.absorb(small, dot)
		for _, i := range small.texts {
			groupOf[i] = large
		}
	}
	var groups [][]int
	for i, g := range groupOf {
		if g.texts[0] == i {
			groups = append(groups, g.sound()...)
		}
	}
	return groups
}

// group is texts that have been merged so far.
type group struct {
	texts []int
	apart bool
	// sum adds up the texts' vectors, so one product gives the similarity of all pairs across two groups.
	sum map[int]int
	// within adds up the similarity of all pairs of its texts.
	within int
	// parts are the sound groups that it was made of, while it is too loose to be one itself.
	parts [][]int
}

// begin gives a lone text its sum. Most texts never need one.
func (g *group) begin(vectors []vector) {
	if g.sum != nil {
		return
	}
	g.sum = map[int]int{}
	for _, w := range vectors[g.texts[0]] {
		g.sum[w.term] = w.value
	}
}

func (g *group) dot(small *group) (dot int) {
	for term, value := range small.sum {
		dot += value * g.sum[term]
	}
	return dot
}

// absorb merges small into g. A few texts can be somewhat alike by chance, where many cannot.
// So n texts are a sound group if their mean cosine is 1/√(2n) or more: a half for two, a quarter for eight.
func (g *group) absorb(small *group, dot int) {
	parts := append(g.sound(), small.sound()...)
	for term, value := range small.sum {
		g.sum[term] += value
	}
	g.texts, g.apart = append(g.texts, small.texts...), g.apart || small.apart
	g.within += small.within + dot
	g.parts = parts
	n := float64(len(g.texts))
	if mean := cosine(g.within) / (n * (n - 1) / 2); mean >= 1/math.Sqrt(2*n) {
		g.parts = nil
	}
}

func (g *group) sound() [][]int {
	if g.parts != nil {
		return g.parts
	}
	return [][]int{g.texts}
}
