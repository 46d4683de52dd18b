package state

// Size returns about how long a snapshot of root would be, without making one. It leaves out the fields' names.
func (p *Plan) Size(root any) int {
	base, size := p.pointer(root), 0
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	for _, f := range p.stored {
		s.lengths = s.lengths[:0]
		f.walk(base, 0, &s.lengths, func(r run) { size += r.n * f.size })
		size += len(s.lengths)
	}
	return size
}
