# ax² + y² = 1 + dx²y² in extended coordinates, with T = XY/Z kept as two factors (Hamburg 2012), so that only an
# addition pays for their product. Table points are halfniels or cached if a = -1, else affinet or extendedt.

extensible-from-affine:
  operation: convert
  inputs: [affine]
  outputs: [extensible]
  source: the definition
  cost: 0M
  exceptions: none
  steps: |
    r.x = p.x
    r.y = p.y
    r.z = 1
    r.ta = p.x
    r.tb = p.y

from-halfniels:
  operation: convert
  inputs: [halfniels]
  outputs: [extensible]
  source: the definition
  cost: 0M
  exceptions: none
  steps: |
    r.x = p.sum - p.diff
    r.y = p.sum + p.diff
    r.z = 1
    r.ta = r.x
    r.tb = r.y

from-cached:
  operation: convert
  inputs: [cached]
  outputs: [extensible]
  source: the definition
  cost: 0M
  exceptions: none
  steps: |
    r.x = p.sum - p.diff
    r.y = p.sum + p.diff
    r.z = p.z2
    r.ta = p.t2d
    r.tb = 1 / d

from-affinet:
  operation: convert
  inputs: [affinet]
  outputs: [extensible]
  source: the definition
  cost: 0M
  exceptions: none
  steps: |
    r.x = p.x
    r.y = p.y
    r.z = 1
    r.ta = p.x
    r.tb = p.y

from-extendedt:
  operation: convert
  inputs: [extendedt]
  outputs: [extensible]
  source: the definition
  cost: 0M
  exceptions: none
  steps: |
    r.x = p.x
    r.y = p.y
    r.z = p.z
    r.ta = p.td
    r.tb = 1 / d

to-cached:
  operation: convert
  inputs: [extensible]
  outputs: [cached]
  source: the definition
  cost: 1M
  exceptions: none
  steps: |
    r.sum = p.y + p.x
    r.diff = p.y - p.x
    r.z2 = p.z + p.z
    r.t2d = (2 * d) * (p.ta * p.tb)

to-extendedt:
  operation: convert
  inputs: [extensible]
  outputs: [extendedt]
  source: the definition
  cost: 1M
  exceptions: none
  steps: |
    r.x = p.x
    r.y = p.y
    r.z = p.z
    r.td = d * (p.ta * p.tb)

extensible-double:
  operation: double
  inputs: [projective]
  outputs: [extensible]
  source: Hisil, Wong, Carter and Dawson 2008
  cost: 4M + 3S
  exceptions: none on a complete curve or on points of odd order; elsewhere a failure gives z = 0
  steps: |
    xx = p.x^2
    yy = p.y^2
    xy = p.x * p.y
    r.ta = xy + xy
    r.tb = yy - a * xx
    g = yy + a * xx
    zz = p.z^2
    f = zz + zz - g
    r.x = r.ta * f
    r.y = r.tb * g
    r.z = f * g

extensible-double-plain:
  operation: double
  inputs: [projective]
  outputs: [extensible]
  when: {a: 1}
  source: Hisil, Wong, Carter and Dawson 2008
  cost: 3M + 4S
  exceptions: none on a complete curve or on points of odd order; elsewhere a failure gives z = 0
  steps: |
    xx = p.x^2
    yy = p.y^2
    g = yy + xx
    r.ta = (p.x + p.y)^2 - g
    r.tb = yy - xx
    zz = p.z^2
    f = zz + zz - g
    r.x = r.ta * f
    r.y = r.tb * g
    r.z = f * g

extensible-double-twisted:
  operation: double
  inputs: [projective]
  outputs: [extensible]
  when: {a: -1}
  source: Hisil, Wong, Carter and Dawson 2008
  cost: 3M + 4S
  exceptions: none on a complete curve or on points of odd order; elsewhere a failure gives z = 0
  steps: |
    xx = p.x^2
    yy = p.y^2
    r.tb = yy + xx
    r.ta = (p.x + p.y)^2 - r.tb
    g = yy - xx
    zz = p.z^2
    f = zz + zz - g
    r.x = r.ta * f
    r.y = r.tb * g
    r.z = f * g

add-cached:
  operation: add
  inputs: [extensible, cached]
  outputs: [extensible]
  when: {a: -1}
  source: Hisil, Wong, Carter and Dawson 2008
  cost: 8M
  exceptions: none on a complete curve or on points of odd order; elsewhere a failure gives z = 0
  steps: |
    c = p.ta * p.tb * q.t2d
    u = (p.y + p.x) * q.sum
    v = (p.y - p.x) * q.diff
    r.ta = u - v
    r.tb = u + v
    zz = p.z * q.z2
    f = zz - c
    g = zz + c
    r.x = r.ta * f
    r.y = r.tb * g
    r.z = f * g

# The table point is halved, so that p.z need not be doubled.
add-halfniels:
  operation: add
  inputs: [extensible, halfniels]
  outputs: [extensible]
  when: {a: -1}
  source: Hisil, Wong, Carter and Dawson 2008
  cost: 7M
  exceptions: none on a complete curve or on points of odd order; elsewhere a failure gives z = 0
  steps: |
    c = p.ta * p.tb * q.td
    u = (p.y + p.x) * q.sum
    v = (p.y - p.x) * q.diff
    r.ta = u - v
    r.tb = u + v
    f = p.z - c
    g = p.z + c
    r.x = r.ta * f
    r.y = r.tb * g
    r.z = f * g

add-extendedt:
  operation: add
  inputs: [extensible, extendedt]
  outputs: [extensible]
  source: Hisil, Wong, Carter and Dawson 2008
  cost: 9M
  exceptions: none on a complete curve or on points of odd order; elsewhere a failure gives z = 0
  steps: |
    c = p.ta * p.tb * q.td
    cross = (p.x + p.y) * (q.x + q.y)
    xx = p.x * q.x
    yy = p.y * q.y
    r.ta = cross - xx - yy
    r.tb = yy - a * xx
    zz = p.z * q.z
    f = zz - c
    g = zz + c
    r.x = r.ta * f
    r.y = r.tb * g
    r.z = f * g

add-affinet:
  operation: add
  inputs: [extensible, affinet]
  outputs: [extensible]
  source: Hisil, Wong, Carter and Dawson 2008
  cost: 8M
  exceptions: none on a complete curve or on points of odd order; elsewhere a failure gives z = 0
  steps: |
    c = p.ta * p.tb * q.td
    cross = (p.x + p.y) * (q.x + q.y)
    xx = p.x * q.x
    yy = p.y * q.y
    r.ta = cross - xx - yy
    r.tb = yy - a * xx
    zz = p.z
    f = zz - c
    g = zz + c
    r.x = r.ta * f
    r.y = r.tb * g
    r.z = f * g
