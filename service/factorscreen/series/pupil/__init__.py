"""What is particular to pupillograms: cleaning, light-reflex parameters and a simulator."""
