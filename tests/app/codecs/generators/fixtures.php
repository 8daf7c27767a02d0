<?php
// Prints one line for each value, as PHP serialises it: its name, then its Base64.

enum Status { case Paid; }

class User {
  public $name = '张三';
  protected $age = 30;
  private $status = Status::Paid;
  public $self;
}

$user = new User();
$user->self = $user;
$word = 'same';
$values = [
  'array' => ['name' => 'a";b', 'price' => 19.9, 'list' => [1, true, null]],
  'object' => $user,
  'shared' => [&$word, &$word],
  'string' => '键盘',
];
foreach ($values as $name => $value) {
  echo "php/$name ", base64_encode(serialize($value)), "\n";
}
