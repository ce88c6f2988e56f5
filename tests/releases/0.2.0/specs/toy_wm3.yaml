name: toy_wm3
prime: 251
model: weierstrass
a: -3
b: 26
oid: 2.999.1
order: 223
cofactor: 1
generator:
  x: 2
  y: 84
