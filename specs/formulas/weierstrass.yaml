# y² = x³ + ax + b in Jacobian coordinates: (X, Y, Z) is (X/Z², Y/Z³), and Z = 0 is the identity.
# Most doublings scale their result by 1/2, which trades the usual factors 2, 4 and 8 for one halving.

on-curve:
  operation: on_curve
  inputs: [affine]
  outputs: [element]
  source: the curve equation
  cost: 1M + 2S
  exceptions: none
  steps: |
    r = (p.x^2 + a) * p.x + b - p.y^2

y-squared:
  operation: y_squared
  inputs: [element]
  outputs: [element]
  source: the curve equation
  cost: 1M + 1S
  exceptions: none
  steps: |
    r = (k^2 + a) * k + b

from-affine:
  operation: convert
  inputs: [affine]
  outputs: [jacobian]
  source: the definition
  cost: 0M
  exceptions: none
  steps: |
    r.x = p.x
    r.y = p.y
    r.z = 1

to-affine:
  operation: convert
  inputs: [jacobian]
  outputs: [affine]
  source: the definition
  cost: 3M + 1S + 1I
  exceptions: the identity gives (0, 0)
  steps: |
    w = 1 / p.z
    ww = w^2
    r.x = p.x * ww
    r.y = p.y * w * ww

compare-x:
  operation: compare_x
  inputs: [jacobian, element]
  outputs: [element]
  source: the definition
  cost: 1M + 1S
  exceptions: p must not be the identity
  steps: |
    r = k * p.z^2 - p.x

double:
  operation: double
  inputs: [jacobian]
  outputs: [jacobian]
  source: Cohen, Miyaji and Ono 1998
  cost: 3M + 6S
  exceptions: none; the identity and points of order 2 give z = 0
  steps: |
    xx = p.x^2
    slope = xx + (xx + a * (p.z^2)^2) / 2
    r.z = p.y * p.z
    yy = p.y^2
    s = p.x * yy
    r.x = slope^2 - s - s
    r.y = slope * (s - r.x) - yy^2

double-a0:
  operation: double
  inputs: [jacobian]
  outputs: [jacobian]
  when: {a: 0}
  source: Cohen, Miyaji and Ono 1998
  cost: 3M + 4S
  exceptions: none; the identity and points of order 2 give z = 0
  steps: |
    xx = p.x^2
    slope = xx + xx / 2
    r.z = p.y * p.z
    yy = p.y^2
    s = p.x * yy
    r.x = slope^2 - s - s
    r.y = slope * (s - r.x) - yy^2

double-a3:
  operation: double
  inputs: [jacobian]
  outputs: [jacobian]
  when: {a: -3}
  source: Chudnovsky and Chudnovsky 1986
  cost: 4M + 4S
  exceptions: none; the identity and points of order 2 give z = 0
  steps: |
    zz = p.z^2
    r.z = p.y * p.z
    t = (p.x - zz) * (p.x + zz)
    slope = t + t / 2
    yy = p.y^2
    s = p.x * yy
    r.x = slope^2 - s - s
    r.y = slope * (s - r.x) - yy^2

double-a3-squares:
  operation: double
  inputs: [jacobian]
  outputs: [jacobian]
  when: {a: -3}
  source: Bernstein 2001
  cost: 3M + 5S
  exceptions: none; the identity and points of order 2 give z = 0
  steps: |
    zz = p.z^2
    yy = p.y^2
    r.z = ((p.y + p.z)^2 - yy - zz) / 2
    t = (p.x - zz) * (p.x + zz)
    slope = t + t / 2
    s = p.x * yy
    r.x = slope^2 - s - s
    r.y = slope * (s - r.x) - yy^2

# For --opt size, where there is no halving kernel and a square costs as much as a product.
double-a0-whole:
  operation: double
  inputs: [jacobian]
  outputs: [jacobian]
  when: {a: 0}
  source: Hankerson, Menezes and Vanstone 2004
  cost: 5M + 2S
  exceptions: none; the identity and points of order 2 give z = 0
  steps: |
    t = p.x^2
    slope = t + t + t
    twice = p.y + p.y
    r.z = twice * p.z
    u = twice * p.y
    w = u + u
    s = p.x * w
    r.x = slope^2 - s - s
    r.y = slope * (s - r.x) - u * w

double-a3-whole:
  operation: double
  inputs: [jacobian]
  outputs: [jacobian]
  when: {a: -3}
  source: Hankerson, Menezes and Vanstone 2004
  cost: 6M + 2S
  exceptions: none; the identity and points of order 2 give z = 0
  steps: |
    t = (p.x - p.z^2) * (p.x + p.z^2)
    slope = t + t + t
    twice = p.y + p.y
    r.z = twice * p.z
    u = twice * p.y
    w = u + u
    s = p.x * w
    r.x = slope^2 - s - s
    r.y = slope * (s - r.x) - u * w

triple-affine:
  operation: triple
  inputs: [affine]
  outputs: [jacobian]
  source: the division polynomials, after Dimitrov, Imbert and Mishra 2005
  cost: 7M + 5S
  exceptions: none; points of order 3 give z = 0
  steps: |
    xx = p.x^2
    slope = xx + (xx + a) / 2
    yy = p.y^2
    y4 = yy^2
    r.z = 3 * (p.x * yy) - slope^2
    w = slope * r.z - y4
    w4 = 4 * w
    zz = r.z^2
    r.x = p.x * zz - yy * w4
    r.y = p.y * (w4 * (y4 - w) - r.z * zz)

add-mixed:
  operation: add
  inputs: [jacobian, affine]
  outputs: [jacobian]
  source: Cohen, Miyaji and Ono 1998
  cost: 8M + 3S
  exceptions: p must not be the identity; p = q gives x = z = 0; p = -q gives the identity, with x not 0
  steps: |
    zz = p.z^2
    rise = zz * p.z * q.y - p.y
    run = zz * q.x - p.x
    r.z = p.z * run
    run2 = run^2
    v = p.x * run2
    run3 = run * run2
    e = p.y * run3
    r.x = rise^2 - run3 - v - v
    r.y = rise * (v - r.x) - e

# (p + q) + p, where the first addition leaves p on the sum's Z and the sum's y is never formed.
double-add:
  operation: double_add
  inputs: [jacobian, affine]
  outputs: [jacobian]
  source: Longa and Miri 2008
  cost: 13M + 5S
  exceptions: z = 0 if p is the identity, p = q, p = -q or 2p = -q
  steps: |
    zz = p.z^2
    rise = zz * p.z * q.y - p.y
    run = zz * q.x - p.x
    z = p.z * run
    run2 = run^2
    v = p.x * run2
    run3 = run * run2
    e = p.y * run3
    t = rise^2 - run3 - v - v - v
    r.z = z * t
    fall = rise * t + e + e
    t2 = t^2
    w = v * t2
    t3 = t * t2
    f = e * t3
    r.x = fall^2 - t3 - w - w
    r.y = fall * (r.x - w) - f

double-add-squares:
  operation: double_add
  inputs: [jacobian, affine]
  outputs: [jacobian]
  source: Longa and Miri 2008
  cost: 11M + 7S
  exceptions: z = 0 if p is the identity, p = q, p = -q or 2p = -q
  steps: |
    zz = p.z^2
    rise = zz * p.z * q.y - p.y
    run = zz * q.x - p.x
    run2 = run^2
    z = ((p.z + run)^2 - zz - run2) / 2
    v = p.x * run2
    run3 = run * run2
    e = p.y * run3
    rise2 = rise^2
    t = rise2 - run3 - v - v - v
    r.z = z * t
    t2 = t^2
    fall = ((rise + t)^2 - rise2 - t2) / 2 + e + e
    w = v * t2
    t3 = t * t2
    f = e * t3
    r.x = fall^2 - t3 - w - w
    r.y = fall * (r.x - w) - f
