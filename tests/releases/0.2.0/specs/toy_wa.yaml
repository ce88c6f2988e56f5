name: toy_wa
prime: 257
model: weierstrass
a: 77
b: 17
order: 239
cofactor: 1
generator:
  x: 3
  y: 180
