name: toy_mont
prime: 1021
model: montgomery
a: 182
order: 127
cofactor: 8
generator:
  x: 14
  y: 850
